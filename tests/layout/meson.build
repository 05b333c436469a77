executable('layout-probe', '../bench/layout-probe.c', dependencies: core_dep, build_by_default: false)
