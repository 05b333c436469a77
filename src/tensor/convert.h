/* Elements read, written and converted across types, by the rules of ONNX's Cast. */
#pragma once

#include "tensor/narrow-float.h"
#include "tensor/tensor.h"

/** Any real or bool element; a complex one gives its real part and a string NaN. */
double graft_tensor_get_double (const GraftTensor *tensor, gint64 index);
/** Exact for integers; a float is truncated and clamped. */
gint64 graft_tensor_get_int (const GraftTensor *tensor, gint64 index);
void graft_tensor_set_double (GraftTensor *tensor, gint64 index, double value);
void graft_tensor_set_int (GraftTensor *tensor, gint64 index, gint64 value);

/** Block forms of the above, for loops that serve every type. */
void graft_tensor_read_doubles (const GraftTensor *tensor, gint64 start, gint64 count, double *values);
void graft_tensor_write_doubles (GraftTensor *tensor, gint64 start, gint64 count, const double *values);
void graft_tensor_read_ints (const GraftTensor *tensor, gint64 start, gint64 count, gint64 *values);
void graft_tensor_write_ints (GraftTensor *tensor, gint64 start, gint64 count, const gint64 *values);

/** Returns: (transfer full): @tensor itself if it has that type already */
GraftTensor *graft_tensor_convert (const GraftTensor *tensor, GraftDType dtype, GError **error);
/** Converts elements @start to @start + @count - 1 into the same places of @to. Neither holds strings. */
void graft_tensor_convert_range (const GraftTensor *from, GraftTensor *to, gint64 start, gint64 count,
                                 GraftRounding rounding);

/** The smallest and largest value of an integer type. */
void graft_dtype_get_range (GraftDType dtype, double *least, double *most);

/** Appends the shortest text that reads back as the same element, whatever the locale. */
void graft_tensor_append_element (const GraftTensor *tensor, gint64 index, GString *text);
/** The same for messages and lists, where a long string is cut short. */
void graft_tensor_append_excerpt (const GraftTensor *tensor, gint64 index, GString *text);
/** Sets an element from such text; strings are taken as they are. Fails with GRAFT_ERROR_SYNTAX. */
gboolean graft_tensor_parse_element (GraftTensor *tensor, gint64 index, const char *text, GError **error);
