on:
  schedule:
    - cron: "0 3 * * *"
jobs:
  evals:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: tessl eval run .
