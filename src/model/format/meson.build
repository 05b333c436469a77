core_sources += files(
  'data-path.c',
  'elements.c',
  'input-file.c',
  'read.c',
  'sniff.c',
  'source.c',
  'text.c',
  'types.c',
  'weight.c',
  'wire.c',
)
