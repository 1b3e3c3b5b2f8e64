"""Approval: which actions run without asking the user."""
