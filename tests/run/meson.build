core_tests += {
  'run-command': files('test-run-command.c'),
  'session': files('test-session.c'),
  'results': files('test-results.c'),
}
