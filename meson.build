project('graft', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 0.61.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

app_id = 'io.github.graft_onnx.Graft'

cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="Graft"',
  '-DGETTEXT_PACKAGE="graft"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    # Callbacks ignore parameters, and table rows leave trailing fields zero.
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wformat=2',
    '-Wno-format-nonliteral',
    '-Wvla',
    '-fno-math-errno',
  ),
  language: 'c',
)

config = configuration_data()
config.set_quoted('GRAFT_APP_ID', app_id)
config.set_quoted('GRAFT_VERSION', meson.project_version())
config.set_quoted('GRAFT_PREFIX', get_option('prefix'))
config.set_quoted('GRAFT_LOCALEDIR', get_option('localedir'))
config.set_quoted('GRAFT_DATADIR', get_option('datadir'))
configure_file(output: 'config.h', configuration: config)

# Each folder adds to these.
core_sources = []
core_deps = [
  dependency('gio-2.0', version: '>= 2.74'),
  dependency('threads'),
  cc.find_library('m', required: false),
]
app_sources = []

if get_option('b_sanitize').contains('thread')
  subdir('tests/threads')
endif
subdir('proto')
subdir('data/schemas')
if get_option('gui')
  subdir('ui')
endif
subdir('src')
subdir('data')
subdir('po')
if get_option('tests')
  subdir('tests')
endif
