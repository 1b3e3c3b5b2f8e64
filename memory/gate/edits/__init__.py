"""Remembers edits (and other actions) that ran without an error but turned out to be wrong."""
