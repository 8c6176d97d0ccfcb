"""A graph laid out for an editor to decide on, as a page or a spreadsheet."""
