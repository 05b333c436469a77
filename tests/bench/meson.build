# Built with the tests, so that a change which breaks one is seen.
executable('multiply-speed', 'multiply-speed.c', dependencies: [core_dep, cc.find_library('dl', required: false)])
executable('layout-probe', 'layout-probe.c', dependencies: core_dep)
if get_option('gui')
  executable('window-probe', 'window-probe.c', dependencies: app_dep)
  executable('empty-window', 'empty-window.c', dependencies: gtk_dep)
endif
