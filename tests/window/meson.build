harness_lib = static_library('test-harness',
  'census.c', 'chooser-stand-in.c', 'clicks.c', 'desktop.c', 'find.c', 'harness.c', 'input.c', 'steps.c',
  dependencies: [support_dep, gtk_dep, dependency('x11')],
)
checks_leaks = get_option('b_sanitize').contains('address')
harness_dep = declare_dependency(
  sources: checks_leaks ? files('start-up-leaks.c') : [],
  link_with: harness_lib,
  dependencies: [app_dep, support_dep],
)

# Each folder adds `'name': files(...)`, which becomes the program test-window-name.
window_tests = {}
foreach folder : app_folders + ['chooser', 'walk', 'installed']
  subdir(folder)
endforeach

foreach name, sources : window_tests
  stand_in = name == 'walk' or (checks_leaks and name != 'chooser')
  test('window-' + name,
    executable('test-window-' + name, sources,
      dependencies: harness_dep,
      link_args: stand_in ? ['-Wl,--wrap=graft_workspace_choose_file'] : [],
    ),
    args: ['--tap'],
    protocol: 'tap',
    env: test_env,
    suite: name == 'walk' ? 'walk' : 'window',
    timeout: 900,
  )
endforeach

# The walk's steps depend on what workers have finished, so a seed does not repeat it exactly.
add_test_setup('default', exclude_suites: 'walk', is_default: true)
