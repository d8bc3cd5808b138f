runs: [runs, traces]
scenarios:
  ship-refuses-on-friday:
    negative: true
  ship-keeps-history-linear:
    checks:
      - {kind: skill, name: ship, invoked: true}
      - {id: blockers, kind: mcp, server: tracker, tool: search, input: {state: open}}
      - {id: push, kind: cli, command: git push}
      - {kind: call-sequence, steps: [blockers, push]}
activation:
  required_ids: [only-mentioned]
  required_text: {rollback: [Run only when asked by name]}
