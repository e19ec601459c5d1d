- id: waypost-check
  name: Waypost
  description: Check the staged change for broken guardrails and secrets.
  entry: waypost check --format quiet
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
