"""Facts that several rules need, worked out once."""
