app_sources += gnome.compile_resources('transform-resources', 'transform.gresource.xml', c_name: 'graft_transform_ui')
