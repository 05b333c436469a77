/* Element types. The numbers are those of the file format. */
#pragma once

#include <glib.h>

typedef enum
{
  GRAFT_DTYPE_UNKNOWN = 0,
  GRAFT_DTYPE_FLOAT32 = 1,
  GRAFT_DTYPE_UINT8 = 2,
  GRAFT_DTYPE_INT8 = 3,
  GRAFT_DTYPE_UINT16 = 4,
  GRAFT_DTYPE_INT16 = 5,
  GRAFT_DTYPE_INT32 = 6,
  GRAFT_DTYPE_INT64 = 7,
  GRAFT_DTYPE_STRING = 8,
  GRAFT_DTYPE_BOOL = 9,
  GRAFT_DTYPE_FLOAT16 = 10,
  GRAFT_DTYPE_FLOAT64 = 11,
  GRAFT_DTYPE_UINT32 = 12,
  GRAFT_DTYPE_UINT64 = 13,
  GRAFT_DTYPE_COMPLEX64 = 14,
  GRAFT_DTYPE_COMPLEX128 = 15,
  GRAFT_DTYPE_BFLOAT16 = 16,
  GRAFT_DTYPE_FLOAT8_E4M3FN = 17,
  GRAFT_DTYPE_FLOAT8_E4M3FNUZ = 18,
  GRAFT_DTYPE_FLOAT8_E5M2 = 19,
  GRAFT_DTYPE_FLOAT8_E5M2FNUZ = 20,
  GRAFT_DTYPE_UINT4 = 21,
  GRAFT_DTYPE_INT4 = 22,
  GRAFT_DTYPE_FLOAT4_E2M1 = 23,
  GRAFT_DTYPE_FLOAT8_E8M0 = 24,
  GRAFT_DTYPE_UINT2 = 25,
  GRAFT_DTYPE_INT2 = 26,
  GRAFT_DTYPE_FLOAT6_E2M3 = 27,
  GRAFT_DTYPE_FLOAT6_E3M2 = 28,
  GRAFT_N_DTYPES
} GraftDType;

/** Returns: the type with that number in a file, or GRAFT_DTYPE_UNKNOWN */
GraftDType graft_dtype_from_code (gint64 code);

/** Reads NumPy's names and ONNX's (`float`, `double`) in any case. Returns: GRAFT_DTYPE_UNKNOWN otherwise */
GraftDType graft_dtype_from_name (const char *name);

/** Returns: NumPy's name where it has one; "?" for an unknown type */
const char *graft_dtype_name (GraftDType dtype);

/** Bytes of an element in memory. Types under 8 bits take a byte there; a string is a `char *`. */
gsize graft_dtype_size (GraftDType dtype);

/** Bits of an element in a file; 0 for strings. */
guint graft_dtype_bits (GraftDType dtype);

gboolean graft_dtype_is_float (GraftDType dtype);
/** Floats of under 32 bits, which C cannot compute with. */
gboolean graft_dtype_is_narrow_float (GraftDType dtype);
/** Not true of bool. */
gboolean graft_dtype_is_integer (GraftDType dtype);
gboolean graft_dtype_is_unsigned (GraftDType dtype);
