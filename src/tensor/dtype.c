#include "tensor/dtype.h"

typedef enum
{
  OTHER,
  FLOAT,
  SIGNED,
  UNSIGNED,
} Class;

static const struct
{
  const char *name;
  const char *onnx_name;
  guint bits;
  Class class;
} types[GRAFT_N_DTYPES] = {
  [GRAFT_DTYPE_UNKNOWN] = { "?", NULL, 0, OTHER },
  [GRAFT_DTYPE_FLOAT32] = { "float32", "float", 32, FLOAT },
  [GRAFT_DTYPE_UINT8] = { "uint8", NULL, 8, UNSIGNED },
  [GRAFT_DTYPE_INT8] = { "int8", NULL, 8, SIGNED },
  [GRAFT_DTYPE_UINT16] = { "uint16", NULL, 16, UNSIGNED },
  [GRAFT_DTYPE_INT16] = { "int16", NULL, 16, SIGNED },
  [GRAFT_DTYPE_INT32] = { "int32", NULL, 32, SIGNED },
  [GRAFT_DTYPE_INT64] = { "int64", NULL, 64, SIGNED },
  [GRAFT_DTYPE_STRING] = { "string", NULL, 0, OTHER },
  [GRAFT_DTYPE_BOOL] = { "bool", NULL, 8, OTHER },
  [GRAFT_DTYPE_FLOAT16] = { "float16", "half", 16, FLOAT },
  [GRAFT_DTYPE_FLOAT64] = { "float64", "double", 64, FLOAT },
  [GRAFT_DTYPE_UINT32] = { "uint32", NULL, 32, UNSIGNED },
  [GRAFT_DTYPE_UINT64] = { "uint64", NULL, 64, UNSIGNED },
  [GRAFT_DTYPE_COMPLEX64] = { "complex64", NULL, 64, OTHER },
  [GRAFT_DTYPE_COMPLEX128] = { "complex128", NULL, 128, OTHER },
  [GRAFT_DTYPE_BFLOAT16] = { "bfloat16", NULL, 16, FLOAT },
  [GRAFT_DTYPE_FLOAT8_E4M3FN] = { "float8_e4m3fn", "float8e4m3fn", 8, FLOAT },
  [GRAFT_DTYPE_FLOAT8_E4M3FNUZ] = { "float8_e4m3fnuz", "float8e4m3fnuz", 8, FLOAT },
  [GRAFT_DTYPE_FLOAT8_E5M2] = { "float8_e5m2", "float8e5m2", 8, FLOAT },
  [GRAFT_DTYPE_FLOAT8_E5M2FNUZ] = { "float8_e5m2fnuz", "float8e5m2fnuz", 8, FLOAT },
  [GRAFT_DTYPE_UINT4] = { "uint4", NULL, 4, UNSIGNED },
  [GRAFT_DTYPE_INT4] = { "int4", NULL, 4, SIGNED },
  [GRAFT_DTYPE_FLOAT4_E2M1] = { "float4_e2m1fn", "float4e2m1", 4, FLOAT },
  [GRAFT_DTYPE_FLOAT8_E8M0] = { "float8_e8m0fnu", "float8e8m0", 8, FLOAT },
  [GRAFT_DTYPE_UINT2] = { "uint2", NULL, 2, UNSIGNED },
  [GRAFT_DTYPE_INT2] = { "int2", NULL, 2, SIGNED },
  [GRAFT_DTYPE_FLOAT6_E2M3] = { "float6_e2m3fn", "float6e2m3", 6, FLOAT },
  [GRAFT_DTYPE_FLOAT6_E3M2] = { "float6_e3m2fn", "float6e3m2", 6, FLOAT },
};

GraftDType
graft_dtype_from_code (gint64 code)
{
  return code > 0 && code < GRAFT_N_DTYPES ? (GraftDType) code : GRAFT_DTYPE_UNKNOWN;
}

GraftDType
graft_dtype_from_name (const char *name)
{
  for (int i = 1; i < GRAFT_N_DTYPES; i++)
    if (g_ascii_strcasecmp (name, types[i].name) == 0
        || (types[i].onnx_name != NULL && g_ascii_strcasecmp (name, types[i].onnx_name) == 0))
      return (GraftDType) i;
  return GRAFT_DTYPE_UNKNOWN;
}

const char *
graft_dtype_name (GraftDType dtype)
{
  return types[dtype].name;
}

gsize
graft_dtype_size (GraftDType dtype)
{
  return dtype == GRAFT_DTYPE_STRING ? sizeof (char *) : (types[dtype].bits + 7) / 8;
}

guint
graft_dtype_bits (GraftDType dtype)
{
  return types[dtype].bits;
}

gboolean
graft_dtype_is_float (GraftDType dtype)
{
  return types[dtype].class == FLOAT;
}

gboolean
graft_dtype_is_narrow_float (GraftDType dtype)
{
  return types[dtype].class == FLOAT && types[dtype].bits < 32;
}

gboolean
graft_dtype_is_integer (GraftDType dtype)
{
  return types[dtype].class == SIGNED || types[dtype].class == UNSIGNED;
}

gboolean
graft_dtype_is_unsigned (GraftDType dtype)
{
  return types[dtype].class == UNSIGNED;
}
