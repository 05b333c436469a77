core_sources += files(
  'address.c',
  'attr-text.c',
  'dims-word.c',
  'grammar.c',
  'line.c',
  'request.c',
  'tensor-file.c',
  'tensor-word.c',
  'words.c',
)
