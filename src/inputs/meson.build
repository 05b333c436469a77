core_deps += dependency('gdk-pixbuf-2.0')
core_sources += files(
  'image.c',
  'input-use.c',
  'inputs.c',
  'sample-shapes.c',
  'sample.c',
  'value-files.c',
)
