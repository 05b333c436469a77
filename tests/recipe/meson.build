configure_file(
  output: 'release-files.h',
  configuration: { 'RELEASE_FILES': '"@0@"'.format(meson.current_source_dir() / 'release-0.1') },
)

core_tests += {
  'commands': files('test-commands.c', 'support.c', '../format/fixtures.c'),
  'history': files('test-history.c', 'support.c'),
  'random-edits': files('test-random-edits.c', 'support.c'),
  'release': files('test-release.c', 'support.c'),
}
