"""One reader for each kind of document. Each imports its library only when such a document turns up."""
