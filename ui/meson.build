# The window's folders, which bear the same names here, in src/app and in tests/window.
app_folders = ['shell', 'canvas', 'inspector', 'navigation', 'problems', 'batch', 'simplify', 'editing', 'preview']
foreach folder : app_folders
  subdir(folder)
endforeach
