/* One array in the .npy format, wherever it is kept. */
#pragma once

#include "tensor/tensor.h"

/** Reads exactly @length bytes. */
typedef gboolean (*GraftNpyReadFunc) (gpointer stream, gpointer data, gsize length, GError **error);

/** @size: of the whole array; nothing larger is allocated. Returns: (transfer full) */
GraftTensor *graft_npy_array_read (GraftNpyReadFunc read, gpointer stream, guint64 size, GError **error);

/* An array's bytes, in the order they are written. */
typedef struct
{
  GBytes *header;
  GBytes *data;
} GraftNpyArray;

gboolean graft_npy_array_init (GraftNpyArray *array, const GraftTensor *tensor, GError **error);
void graft_npy_array_clear (GraftNpyArray *array);

gboolean graft_npy_fail_cut_off (GError **error);
/** Puts the file's name before the message of @error. */
void graft_npy_blame_file (GError **error, const char *path);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftNpyArray, graft_npy_array_clear)
