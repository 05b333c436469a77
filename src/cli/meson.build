cli_sources = files(
  'check.c',
  'command.c',
  'diff.c',
  'edit.c',
  'info.c',
  'input-options.c',
  'json.c',
  'main.c',
  'operators.c',
  'render.c',
  'run.c',
  'run-report.c',
  'shapes.c',
  'step-json.c',
  'targets.c',
)
subdir('run')
