core_sources += files(
  'apply.c',
  'casts.c',
  'explain.c',
  'measure.c',
  'plan.c',
  'precision.c',
  'rules.c',
  'search.c',
)
