- id: plugin-evals
  name: plugin evals
  description: Check the repository's eval suites.
  entry: pytest --plugin-evals-only -q -p no:cacheprovider
  language: python
  # A change to a skill can break a scenario that was not touched.
  pass_filenames: false
  always_run: true
