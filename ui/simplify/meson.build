app_sources += gnome.compile_resources('simplify-resources', 'simplify.gresource.xml', c_name: 'graft_simplify_ui')
