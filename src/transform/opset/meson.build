core_sources += files('rewrites.c', 'set-opset.c')
foreach name : ['builder', 'operators', 'settings', 'sizes', 'stand-ins']
  core_sources += files('../../edit/builder' / name + '.c')
endforeach
