"""Broader and related links between concepts."""
