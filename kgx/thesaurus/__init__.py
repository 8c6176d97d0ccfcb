"""Someone's SKOS vocabulary: its concepts, labels and links, and how terms are found in it."""
