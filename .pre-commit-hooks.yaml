# The EXPIRE for a write may be in any file, so each hook is one run over the whole project.
# `always_run` covers a commit that only deletes files.
- id: keylint
  name: keylint
  description: Check the design of Redis and Valkey keys. Builds keylint on first use.
  entry: keylint check
  # Not `rust`, which would build without Cargo.lock.
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: keylint-system
  name: keylint
  description: Check the design of Redis and Valkey keys with the keylint on PATH.
  entry: keylint check
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
