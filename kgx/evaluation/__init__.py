"""Scoring a relation model against labelled sentences."""
