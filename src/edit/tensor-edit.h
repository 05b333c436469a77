/* New tensors made from old ones by typed instructions. Each result is (transfer full). */
#pragma once

#include "dim/info.h"

/** @ranges: as in NumPy, such as `0:1, :, ::-1, 3` or `..., :4` */
GraftTensor *graft_tensor_edit_slice (const GraftTensor *tensor, const char *ranges, GError **error);
/** @sizes: a list, in which one -1 takes what is left */
GraftTensor *graft_tensor_edit_reshape (const GraftTensor *tensor, const char *sizes, GError **error);
/** @fill: `zeros`, `ones`, `random`, `random:SEED` or one element */
GraftTensor *graft_tensor_edit_fill (const GraftInfo *type, const char *fill, GError **error);
/** @index: one position on each axis, or one position among all elements */
GraftTensor *graft_tensor_edit_element (const GraftTensor *tensor, const char *index, const char *element,
                                        GError **error);

/** Returns: how many elements of @converted, made from @tensor, overflowed, underflowed to zero or lost their
 * sign */
gint64 graft_tensor_count_overflows (const GraftTensor *tensor, const GraftTensor *converted);
