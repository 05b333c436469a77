app_sources += gnome.compile_resources('problems-resources', 'problems.gresource.xml', c_name: 'graft_problems')
