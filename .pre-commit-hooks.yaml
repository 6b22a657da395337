- id: cmem-tidy
  name: cmem-tidy
  description: Check CUDA constant memory, with the cmem-tidy on PATH
  language: system
  # The whole project, since the staged files' sum says nothing about a bank.
  entry: cmem-tidy .
  pass_filenames: false
  always_run: true
  # Warnings do not fail the hook, and would otherwise be hidden.
  verbose: true
