app_sources += gnome.compile_resources('shell-resources', 'shell.gresource.xml', c_name: 'graft_shell')
