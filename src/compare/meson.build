core_sources += files(
  'agreement.c',
  'comparison.c',
  'diff/diff.c',
  'diff/pairing.c',
  'reference.c',
)
