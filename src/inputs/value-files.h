/* Sets of named values on disk: an .npz or .safetensors file, or a folder of input_N.pb and output_N.pb. */
#pragma once

#include "model/model.h"

/* What a file is taken for, by its name. */
typedef enum
{
  GRAFT_FILE_OTHER,
  GRAFT_FILE_SET,    /* .npz, .safetensors */
  GRAFT_FILE_VALUE,  /* .npy, .pb */
  GRAFT_FILE_RAW,    /* .bin, .raw */
  GRAFT_FILE_PICKLE, /* .pt, .pth, .pkl: refused with advice */
} GraftValueFileKind;

GraftValueFileKind graft_path_get_value_kind (const char *path);

/**
 * Reads a file of one value.
 *
 * @type: what is expected, which a raw file needs and a .pb file may
 * Returns: (transfer full): an info with data
 */
GraftInfo *graft_value_file_read (const char *path, const GraftInfo *type, GError **error);

/**
 * A file of one value stands for the value that it is named after, or else the model's only one in @role.
 *
 * @role: GRAFT_ROLE_INPUT or GRAFT_ROLE_OUTPUT: which files of a folder to read
 * Returns: (transfer full): names, which @model may lack, to a GraftInfo with data
 */
GHashTable *graft_values_read (const char *path, const GraftModel *model, GraftRole role, GError **error);

/** Writes an .npz file if @path ends so, and otherwise output_N.pb in a folder, made if need be.
 * Higher numbers that an earlier run left there are removed. */
gboolean graft_values_write (const char *path, guint count, const char *const *names, GraftInfo *const *data,
                             GError **error);

/** Refuses if writing to @target would replace what is read from @source, a file or a folder, in @role. */
gboolean graft_values_check_target (const char *target, const char *source, GraftRole role, GError **error);

gboolean graft_path_has_extension (const char *path, const char *extension);
/** Returns: (transfer full): @path, with the home folder for a leading `~/` */
char *graft_path_expand_home (const char *path);
