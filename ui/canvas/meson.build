app_sources += gnome.compile_resources('canvas-resources', 'canvas.gresource.xml', c_name: 'graft_canvas')
