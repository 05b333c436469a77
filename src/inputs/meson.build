core_deps += dependency('gdk-pixbuf-2.0')
core_sources += files(
  'image.c',
  'index-probe.c',
  'input-use.c',
  'inputs.c',
  'sample-data.c',
  'sample-shapes.c',
  'sample.c',
  'size-guess.c',
  'size-solver.c',
  'value-files.c',
)
