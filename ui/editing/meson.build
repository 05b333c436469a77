app_sources += gnome.compile_resources('editing-resources', 'editing.gresource.xml', c_name: 'graft_editing')
