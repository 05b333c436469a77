app_sources += files('feature-list.c')
foreach folder : ['document'] + app_folders
  subdir(folder)
endforeach

gtk_dep = declare_dependency(
  dependencies: [dependency('gtk4', version: '>= 4.8'), dependency('libadwaita-1', version: '>= 1.2')],
  # Newer libraries then neither offer later API nor warn of what they have since deprecated.
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
)

app_lib = static_library('graft-app', app_sources, dependencies: [core_dep, gtk_dep])
# Linked whole, since nothing refers to the resources by name.
app_dep = declare_dependency(link_whole: app_lib, dependencies: [core_dep, gtk_dep])

graft = executable('graft', 'main.c', dependencies: app_dep, install: true)
