run_id: a
started_at: 2025-04-17T10:00:00Z
cases:
  - {id: release/1, status: passed, tokens: 10}
