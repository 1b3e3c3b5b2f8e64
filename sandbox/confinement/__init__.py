"""Restrict the files and the network that a running command can access."""
