<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui">
    <file>change-list.ui</file>
    <file>outcome.ui</file>
    <file>transform-panel.ui</file>
  </gresource>
  <gresource prefix="/graft/css">
    <file>transform.css</file>
  </gresource>
</gresources>
