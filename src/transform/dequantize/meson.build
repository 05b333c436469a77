core_sources += files(
  'dequantize.c',
  'layers.c',
  'rounding.c',
  'weights.c',
)
