"""Readers of scored runs."""
