core_deps += dependency('libarchive')

core_sources += files('array.c', 'header.c', 'npy.c', 'npz.c')
