core_deps += dependency('json-glib-1.0')
core_sources += files(
  'image-fit.c',
  'image.c',
  'index-probe.c',
  'input-use.c',
  'inputs.c',
  'raw-file.c',
  'safetensors.c',
  'sample-data.c',
  'sample-shapes.c',
  'sample.c',
  'size-guess.c',
  'size-solver.c',
  'value-files.c',
)
