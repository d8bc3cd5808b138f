"""The pytest adapter: collectors, items and the terminal summary."""
