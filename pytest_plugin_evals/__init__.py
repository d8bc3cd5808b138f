"""Check the eval suites of AI agent plugins and skills as ordinary pytest tests."""
