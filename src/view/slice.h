/* A plane through a tensor: two axes to look along, and a position on each of the others. */
#pragma once

#include "tensor/tensor.h"

typedef struct
{
  int rows, columns; /* axes, or -1 for none */
  int channels;      /* the axis that a grid or an RGB picture spreads out, or -1 */
  gint64 position[GRAFT_MAX_RANK];
} GraftSlice;

/** Picks the height and width of what looks like a feature map, else the last two axes longer than 1. */
GraftSlice graft_slice_for_tensor (const GraftTensor *tensor);
/** Looks along other axes. Asking for the same one twice swaps the two. */
void graft_slice_set_axes (GraftSlice *slice, const GraftTensor *tensor, int rows, int columns);
/** Moves to the plane that holds element @index. */
void graft_slice_move_to (GraftSlice *slice, const GraftTensor *tensor, gint64 index);

/** Each is 1, or a stride of 0, for the axis -1. */
gint64 graft_axis_size (const GraftTensor *tensor, int axis);
gint64 graft_axis_stride (const GraftTensor *tensor, int axis);

/** Returns: the index of the element at @row and @column */
gint64 graft_slice_locate (const GraftSlice *slice, const GraftTensor *tensor, gint64 row, gint64 column);

/** Returns: (transfer full): the plane as lines of tab-separated elements, unless it has too many */
char *graft_slice_to_text (const GraftSlice *slice, const GraftTensor *tensor, GError **error);

/** Returns: (transfer full) (nullable): the class scores at the slice's position, if it looks like such */
GraftTensor *graft_slice_dup_scores (const GraftSlice *slice, const GraftTensor *tensor);
/** Returns: the axis that graft_slice_dup_scores() ranks along, or -1 */
int graft_tensor_find_score_axis (const GraftTensor *tensor);

/** Returns: (transfer full): an element in few characters, for a table's cell */
char *graft_tensor_format_briefly (const GraftTensor *tensor, gint64 index);

typedef struct
{
  gint64 index;
  double probability; /* NaN if a score is NaN or infinitely high */
} GraftClassScore;

/**
 * @were_logits: (out): whether the scores needed a softmax to become probabilities
 * Returns: how many of @best, at most @k, were set
 */
guint graft_rank_classes (const GraftTensor *scores, guint k, GraftClassScore *best, gboolean *were_logits);
