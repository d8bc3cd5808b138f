"""Bytes to text, and JSON, YAML and Markdown with source positions."""
