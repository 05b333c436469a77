<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/runtime">
    <file>run_model.py</file>
  </gresource>
</gresources>
