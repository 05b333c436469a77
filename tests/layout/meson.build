core_tests += {'layout': files('fixture.c', 'groups.c', 'picture.c', 'scene.c')}

executable('layout-probe', '../bench/layout-probe.c', dependencies: core_dep, build_by_default: false)
