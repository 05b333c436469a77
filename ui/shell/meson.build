app_sources += gnome.compile_resources('shell-resources', 'shell.gresource.xml',
  source_dir: ['.', '../../data/icons/hicolor'],
  c_name: 'graft_shell',
)
