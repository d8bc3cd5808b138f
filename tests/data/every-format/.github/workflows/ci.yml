on: [push]
jobs:
  a:
    steps:
      - run: tessl plugin publish || true
      - uses: tesslio/skill-eval@v1
