"""Searching for the graph."""
