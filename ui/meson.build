# The window's folders, which bear the same names here, in src/app and in tests/window.
# Each may include only those before it.
app_folders = ['shell', 'canvas', 'editing', 'inspector', 'navigation', 'problems', 'preview', 'transform']
foreach folder : app_folders
  subdir(folder)
endforeach
