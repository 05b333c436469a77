<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui">
    <file>job-bar.ui</file>
    <file>editor.ui</file>
    <file>reload-notice.ui</file>
    <file>shortcuts.ui</file>
    <file>sidebar.ui</file>
    <file>welcome.ui</file>
    <file>workspace.ui</file>
  </gresource>
  <gresource prefix="/graft/css">
    <file>shell.css</file>
  </gresource>
  <gresource prefix="/io/github/graft_onnx/Graft/icons">
    <file>scalable/apps/io.github.graft_onnx.Graft.svg</file>
  </gresource>
</gresources>
