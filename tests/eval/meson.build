core_tests += {
  'eval': files(
    'command.c',
    'compare.c',
    'diff.c',
    'inputs.c',
    'results.c',
    'session.c',
    'support.c',
    'test-eval.c',
    'verify.c',
    'view.c',
  ),
}
