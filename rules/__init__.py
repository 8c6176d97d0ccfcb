"""Patterns and word lists, as TOML data."""
