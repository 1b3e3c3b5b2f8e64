"""Accounts and their orders."""
