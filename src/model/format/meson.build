core_sources += files(
  'data-folder.c',
  'data-path.c',
  'draft.c',
  'elements.c',
  'locate.c',
  'pb.c',
  'read.c',
  'save.c',
  'sniff.c',
  'source.c',
  'text.c',
  'types.c',
  'weight.c',
  'wire.c',
  'write.c',
)
core_sources += files('../../base/file/input-file.c', '../../base/file/output-file.c')
