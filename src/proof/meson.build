core_sources += files(
  'proof.c',
)
