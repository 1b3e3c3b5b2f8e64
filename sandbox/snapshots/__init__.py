"""Snapshots of the working tree, which make undo possible."""
