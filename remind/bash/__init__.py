"""Parsing shell commands without running them, and what common programs do."""
