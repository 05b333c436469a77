core_sources += gnome.compile_resources('runtime-resources', 'runtime.gresource.xml', c_name: 'graft_runtime_data')
core_sources += files('runtime.c', 'tryout.c')
