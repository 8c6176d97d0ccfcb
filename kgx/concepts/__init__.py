"""Mentions folded into concepts and entities, once per corpus."""
