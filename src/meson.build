# A folder includes only those before it.
subdir('base')
subdir('tensor')
subdir('dim')
subdir('model')
subdir('ops')
subdir('infer')
subdir('cost')
subdir('eval')
subdir('edit')
subdir('batch')
subdir('check')
subdir('transform')
subdir('recipe')
subdir('layout')
subdir('render')

core_includes = include_directories('.', '..')
core_lib = static_library('graft-core', core_sources, dependencies: core_deps, include_directories: core_includes)
core_dep = declare_dependency(link_with: core_lib, dependencies: core_deps, include_directories: core_includes)

subdir('cli')
graft_cli = executable('graft-cli', cli_sources, dependencies: [core_dep, dependency('json-glib-1.0')], install: true)

if get_option('gui')
  subdir('app')
endif
