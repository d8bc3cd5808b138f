runs: [runs, traces]
scenarios:
  ship-hotfix:
    checks:
      - {id: tests, kind: cli, command: make test}
      - {id: push, kind: cli, command: git push}
      - {kind: call-sequence, steps: [tests, push]}
