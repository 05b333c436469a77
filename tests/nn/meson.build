core_tests += {
  'layers': files('test-layers.c'),
  'fast-paths': files('test-fast-paths.c'),
  'threads': files('test-threads.c'),
}

executable('multiply-speed', '../bench/multiply-speed.c',
  dependencies: [core_dep, cc.find_library('dl', required: false)],
  build_by_default: false,
)
