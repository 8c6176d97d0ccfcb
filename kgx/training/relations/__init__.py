"""Training of the relation model."""
