core_sources += files(
  'fft.c',
  'spectrum.c',
  'weights.c',
)
