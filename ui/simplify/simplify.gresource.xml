<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui">
    <file>transform-dialog.ui</file>
  </gresource>
  <gresource prefix="/graft/css">
    <file>simplify.css</file>
  </gresource>
</gresources>
