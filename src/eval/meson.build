core_deps += dependency('gdk-pixbuf-2.0')
core_sources += files(
  'compare.c',
  'comparison.c',
  'describe.c',
  'feeds.c',
  'image.c',
  'input-use.c',
  'inputs.c',
  'plan.c',
  'random.c',
  'sample.c',
  'sample-shapes.c',
  'session.c',
  'step.c',
  'value-files.c',
  'verify.c',
)
