core_deps += dependency('gio-unix-2.0')
core_sources += files('input-file.c', 'output-file.c', 'place.c', 'scratch.c', 'stamp.c', 'write-lock.c')
