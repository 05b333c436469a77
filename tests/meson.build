support_lib = static_library('test-support',
  'support/caps.c', 'support/cases.c', 'support/feeds.c', 'support/model-text.c', 'support/op-case.c',
  'support/scratch.c', 'support/transform.c',
  dependencies: core_dep,
)
support_dep = declare_dependency(
  link_with: support_lib,
  dependencies: core_dep,
  include_directories: include_directories('.'),
)

test_env = environment({
  'G_DEBUG': 'fatal-criticals',
  'GRAFT_TEST_EMULATED': meson.is_cross_build().to_string(),
  'GRAFT_CLI': meson.is_cross_build() ? meson.project_build_root() / 'graft-cli' : graft_cli.full_path(),
  'LC_ALL': 'C.UTF-8',
  'LANGUAGE': 'en',
})

# Each folder adds `'name': files(...)`, which becomes the program test-name.
core_tests = {}
subdir('graph')
subdir('tensor')
subdir('format')
subdir('dim')
subdir('infer')
subdir('elementwise')
subdir('movement')
subdir('nn')
subdir('run')
subdir('inputs')
subdir('compare')
subdir('view')
subdir('proof')
subdir('edit')
subdir('recipe')
subdir('check')
subdir('batch')
subdir('simplify')
subdir('opset')
subdir('size')
subdir('target')
subdir('precision')
subdir('compose')
subdir('layout')
subdir('cli')
subdir('fuzz')
subdir('bench')

foreach name, sources : core_tests
  test(name, executable('test-' + name, sources, dependencies: support_dep),
    args: ['--tap'],
    protocol: 'tap',
    env: test_env,
    depends: graft_cli,
    suite: 'core',
    timeout: 600,
  )
endforeach

if get_option('gui')
  subdir('window')
endif
