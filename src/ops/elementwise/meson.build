core_sources += files(
  'activation.c',
  'arithmetic.c',
  'byte-runs.c',
  'cast.c',
  'logic.c',
  'map.c',
  'quantize.c',
  'random.c',
  'table.c',
  'unary.c',
)
