core_deps += dependency('gmodule-no-export-2.0')
core_sources += files('channels.c', 'decode.c', 'resample.c')
