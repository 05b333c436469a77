/* Tensors, shapes and lists as people type them. */
#pragma once

#include "tensor/tensor.h"

/** Folds the full-width and typographic forms of input methods and documents. Returns: (transfer full) */
char *graft_normalize_punctuation (const char *text);

/**
 * Splits `1,3,224`, `[1, 3, 224]`, `(1,3,224)`, `1x3x224` and their full-width forms. Commas inside
 * an item's own parentheses, as in `min(a,b)`, or after a backslash do not split.
 *
 * Returns: (transfer full): the trimmed items; none for `` or `[]`
 */
GStrv graft_split_list (const char *text, GError **error);

/**
 * Reads `float32[4]=1,1,2,2`, `int64[]=3`, `float32[0]=`, and the fills `zeros`, `ones`, `random`
 * and `random:SEED`.
 *
 * Returns: (transfer full)
 */
GraftTensor *graft_tensor_parse (const char *text, GError **error);

/** Sets one element from typed text. Unlike a Cast, it refuses what the type cannot hold, such as 1.5 for an
 * integer. */
gboolean graft_tensor_parse_typed_element (GraftTensor *tensor, gint64 index, const char *text,
                                           GError **error);

/** Returns: (transfer full): a literal with every element, which reads back as the same tensor */
char *graft_tensor_to_literal (const GraftTensor *tensor);
