harness_lib = static_library('test-harness', 'desktop.c', 'find.c', 'harness.c', 'input.c',
  dependencies: [support_dep, gtk_dep],
)
harness_dep = declare_dependency(link_with: harness_lib, dependencies: [app_dep, support_dep])

# Each folder adds `'name': files(...)`, which becomes the program test-window-name.
window_tests = {}
subdir('shell')
subdir('inspector')
subdir('navigation')
subdir('canvas')
subdir('editing')
subdir('preview')
subdir('problems')
subdir('simplify')
subdir('batch')
subdir('walk')
subdir('installed')

foreach name, sources : window_tests
  test('window-' + name, executable('test-window-' + name, sources, dependencies: harness_dep),
    args: ['--tap'],
    protocol: 'tap',
    env: test_env,
    suite: 'window',
    timeout: 900,
  )
endforeach
