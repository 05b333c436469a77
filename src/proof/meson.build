core_sources += files(
  'each-sample.c',
  'proof.c',
  'prover.c',
  'samples.c',
  'second-opinion.c',
  'trial.c',
  'verdict.c',
)
