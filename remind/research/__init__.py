"""Measuring whether memory helps (`study`), and training a memory model (`train`)."""
