app_sources += gnome.compile_resources('inspector-resources', 'inspector.gresource.xml', c_name: 'graft_inspector')
