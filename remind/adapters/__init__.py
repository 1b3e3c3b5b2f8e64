"""Adapters that run remind in benchmark harnesses. The app imports nothing from here."""
