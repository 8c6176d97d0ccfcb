"""Training of the SKOS model."""
