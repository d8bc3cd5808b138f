"""Model to findings, one module for each item name. A module's docstring is its page in the manual."""
