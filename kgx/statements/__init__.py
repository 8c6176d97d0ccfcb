"""Mentions and statements, one sentence at a time."""
