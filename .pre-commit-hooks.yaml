- id: cmem-tidy
  name: cmem-tidy
  description: Check CUDA constant memory, with the cmem-tidy on PATH, the release's wheel or a build
  language: script
  # The whole project, since the staged files' sum says nothing about a bank.
  entry: utils/hook .
  pass_filenames: false
  always_run: true
  # Otherwise it would run again for the message, and after the commit.
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  # Warnings do not fail the hook, and would otherwise be hidden.
  verbose: true
