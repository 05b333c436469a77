core_sources += files(
  'attention.c',
  'formulas.c',
  'image.c',
  'indexing.c',
  'math.c',
  'norms.c',
  'products.c',
  'quantized.c',
  'signal.c',
)
