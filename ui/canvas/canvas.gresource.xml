<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui/canvas">
    <file>canvas.ui</file>
  </gresource>
  <gresource prefix="/graft/css">
    <file>canvas.css</file>
  </gresource>
  <gresource prefix="/io/github/graft_onnx/Graft/icons/scalable/actions">
    <file>graft-fit-symbolic.svg</file>
  </gresource>
</gresources>
