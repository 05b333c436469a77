core_sources += files(
  'cumulative.c',
  'ranking.c',
  'reduce.c',
  'reducer.c',
)
