app_sources += gnome.compile_resources('navigation-resources', 'navigation.gresource.xml', c_name: 'graft_navigation')
