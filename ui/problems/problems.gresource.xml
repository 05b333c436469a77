<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui/problems">
    <file>problem-row.ui</file>
    <file>problems-page.ui</file>
    <file>tryout-form.ui</file>
  </gresource>
  <gresource prefix="/graft/css">
    <file>problems.css</file>
  </gresource>
  <gresource prefix="/io/github/graft_onnx/Graft/icons/scalable/actions">
    <file>graft-all-clear-symbolic.svg</file>
    <file>graft-error-symbolic.svg</file>
    <file>graft-warning-symbolic.svg</file>
  </gresource>
</gresources>
