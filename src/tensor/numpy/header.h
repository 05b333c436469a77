/* The Python dictionary at the start of a .npy file. */
#pragma once

#include "tensor/tensor.h"

typedef struct
{
  GraftDType dtype;
  char kind;       /* NumPy's letter; `U` and `S` are both strings */
  gsize item_size; /* in the file */
  gboolean big_endian;
  gboolean fortran_order;
  int rank;
  gint64 shape[GRAFT_MAX_RANK];
} GraftNpyHeader;

gboolean graft_npy_header_parse (const char *text, GraftNpyHeader *header, GError **error);
/** Returns: (transfer full): the dictionary for a little-endian, row-major array */
char *graft_npy_header_to_string (const GraftNpyHeader *header);

/** Returns: NumPy's letter for @dtype, or 0 if it has no such type */
char graft_npy_get_kind (GraftDType dtype);
