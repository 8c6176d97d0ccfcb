"""Graphs as RDF."""
