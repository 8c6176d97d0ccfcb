"""Adding an extraction to a thesaurus."""
