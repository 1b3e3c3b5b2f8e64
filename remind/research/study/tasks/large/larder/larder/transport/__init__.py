"""Vans, routes and delivery days."""
