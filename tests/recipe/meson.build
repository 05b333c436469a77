core_tests += {
  'commands': files('test-commands.c', 'support.c', '../format/fixtures.c'),
  'history': files('test-history.c', 'support.c'),
  'random-edits': files('test-random-edits.c', 'support.c'),
}
