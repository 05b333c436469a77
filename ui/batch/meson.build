app_sources += gnome.compile_resources('batch-resources', 'batch.gresource.xml', c_name: 'graft_batch')
