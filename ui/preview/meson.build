app_sources += gnome.compile_resources('preview-resources', 'preview.gresource.xml', c_name: 'graft_preview')
