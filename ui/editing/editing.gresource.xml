<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui">
    <file>cells.ui</file>
    <file>constant-editor.ui</file>
    <file>history-page.ui</file>
    <file>offer-list.ui</file>
    <file>palette.ui</file>
    <file>prompt.ui</file>
    <file>value-picker.ui</file>
  </gresource>
  <gresource prefix="/graft/css">
    <file>editing.css</file>
  </gresource>
</gresources>
