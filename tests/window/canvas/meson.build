window_tests += {'canvas': files('test-canvas.c')}

executable('window-probe', '../../bench/window-probe.c', dependencies: app_dep, build_by_default: false)
