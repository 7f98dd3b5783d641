- id: textspec-check
  name: textspec check
  description: Reports every error in a study that needs no data.
  entry: textspec check
  language: python
  files: \.study$

- id: textspec-fmt
  name: textspec fmt
  description: Gives each study the one layout.
  entry: textspec fmt
  language: python
  files: \.study$

# A study deviates while its amendment is being written, so this waits for the push.
- id: textspec-verify
  name: textspec verify
  description: Checks each study, its lock, its ledger and its data against each other.
  entry: textspec verify
  language: python
  files: \.study$
  stages: [pre-push, manual]
