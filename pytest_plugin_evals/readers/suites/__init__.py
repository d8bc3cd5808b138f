"""Readers of eval suites."""
