"""Discovery, settings and history, and the step from findings to verdicts. Knows nothing of pytest."""
