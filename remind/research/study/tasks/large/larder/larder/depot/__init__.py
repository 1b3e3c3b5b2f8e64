"""Picking and loading."""
