# It checks the folder, not the staged files, so that what is not about TPUs is skipped as it is in CI.
- id: tputopo
  name: tputopo check
  description: Find TPU configs whose slice, hosts and parallelism do not agree
  entry: tputopo check
  args: [.]
  language: python
  pass_filenames: false
