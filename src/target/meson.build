target_data = meson.project_source_root() / 'data/targets'
core_sources += gnome.compile_resources(
  'target-resources',
  target_data / 'targets.gresource.xml',
  source_dir: target_data,
  c_name: 'graft_target_data',
)
core_sources += files('obstacles.c', 'operators.c', 'parse.c', 'target.c')
