datadir = get_option('datadir')

subdir('samples')
subdir('man')
install_data('completion/graft-cli', install_dir: datadir / 'bash-completion' / 'completions')
install_data('completion/_graft-cli', install_dir: datadir / 'zsh' / 'site-functions')
install_data('completion/graft-cli.fish', install_dir: datadir / 'fish' / 'vendor_completions.d')

if not get_option('gui')
  subdir_done()
endif

subdir('manual')

# Outside /usr the launcher cannot count on the search path.
prefix = get_option('prefix')
launcher = prefix in ['/usr', '/app'] ? 'graft' : '"@0@"'.format(prefix / get_option('bindir') / 'graft')

desktop_file = i18n.merge_file(
  input: configure_file(input: app_id + '.desktop.in', output: '@PLAINNAME@', configuration: {'graft': launcher}),
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'applications',
)

metainfo_file = i18n.merge_file(
  input: app_id + '.metainfo.xml.in',
  output: app_id + '.metainfo.xml',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'metainfo',
)

install_data(app_id + '.mime.xml', rename: app_id + '.xml', install_dir: datadir / 'mime' / 'packages')
install_data(app_id + '.gschema.xml', install_dir: datadir / 'glib-2.0' / 'schemas')
install_data('graft-register', install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
install_subdir('icons', install_dir: datadir)

# For running from the build folder.
compiled_settings = gnome.compile_schemas(build_by_default: true, depend_files: app_id + '.gschema.xml')

meson.add_install_script('../build-aux/refresh-caches', prefix / datadir)
