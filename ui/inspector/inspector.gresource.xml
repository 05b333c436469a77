<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui">
    <file>inspector.ui</file>
  </gresource>
  <gresource prefix="/graft/css">
    <file>inspector.css</file>
  </gresource>
</gresources>
