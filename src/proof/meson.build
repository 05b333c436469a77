core_sources += files(
  'each-sample.c',
  'proof.c',
  'prover.c',
  'samples.c',
  'trial.c',
  'verdict.c',
)
