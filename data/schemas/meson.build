core_sources += gnome.compile_resources('schema-resources', 'schemas.gresource.xml', c_name: 'graft_schema_data')
