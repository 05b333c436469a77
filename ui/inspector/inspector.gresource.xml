<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui">
    <file>inspector.ui</file>
  </gresource>
  <gresource prefix="/graft/css">
    <file>inspector.css</file>
  </gresource>
  <gresource prefix="/io/github/graft_onnx/Graft/icons/scalable/actions">
    <file>graft-move-up-symbolic.svg</file>
  </gresource>
</gresources>
