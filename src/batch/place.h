/* Where the batch lives in a value.
 *
 * On an axis, the batch is one factor of its size: `[seq, batch*heads, dim]` has it on axis 1 with
 * an inner factor of `heads`. A model frozen at 1 may have dropped the axis altogether; the batch
 * then gets an extra one in front. */
#pragma once

#include "infer/infer.h"

typedef enum
{
  GRAFT_PLACE_NONE, /* the value is the same for every sample */
  GRAFT_PLACE_AXIS,
  GRAFT_PLACE_EXTRA,
} GraftPlaceKind;

typedef struct
{
  GraftPlaceKind kind;
  int axis;       /* counts the padding; 0 for an extra axis */
  GraftDim inner; /* what one step of the batch spans on that axis */
  int padding;    /* axes of size 1 put before the value's own, to line it up for broadcasting */
} GraftPlace;

typedef struct
{
  int rank; /* -1 if unknown */
  GraftDim dims[GRAFT_MAX_RANK + 1];
} GraftDims;

GraftPlace graft_place_on_axis (int axis, GraftDim inner);
GraftPlace graft_place_on_extra_axis (int padding);
gboolean graft_place_equal (GraftPlace a, GraftPlace b);

/** The sizes of a tensor, or of a sequence's items, after @padding ones. */
GraftDims graft_dims_of (const GraftShapes *shapes, const GraftValue *value, int padding);
/** The product of the sizes from axis @first on. */
GraftDim graft_dims_product (const GraftDims *dims, int first);
/** Whether the two are the same, counting two unknowns as such. */
gboolean graft_dim_matches (GraftDim a, GraftDim b);
/** Whether @size is certain to be a multiple of @factor. */
gboolean graft_dim_is_multiple (GraftDim size, GraftDim factor);
/** Replaces @symbol in @dim with @size. */
GraftDim graft_dim_bind (GraftDim dim, GraftDim symbol, gint64 size);

/** What the @frozen sizes, padded already, become when a batch of @frozen_size turns into @batch. */
GraftDims graft_place_resize (GraftPlace place, const GraftDims *frozen, gint64 frozen_size, GraftDim batch);
/** How many elements lie between one sample and the next in memory. */
GraftDim graft_place_stride (GraftPlace place, const GraftDims *frozen);
/** Whether the batch is all there is on its axis. */
gboolean graft_place_is_whole_axis (GraftPlace place, const GraftDims *frozen, gint64 frozen_size);

/**
 * The places in a tensor of @frozen sizes at which samples lie @stride apart, the most natural first.
 * At a frozen size of 1 there may be several, since nothing tells the batch from any other 1.
 *
 * @places: room for GRAFT_MAX_RANK + 1
 * Returns: how many
 */
guint graft_place_list_for_stride (GraftDim stride, const GraftDims *frozen, gint64 frozen_size,
                                   GraftPlace *places);

/** Returns: (transfer full): the part of @tensor, which holds @size samples at @place, that is sample @index
 */
GraftTensor *graft_place_take_sample (GraftPlace place, const GraftTensor *tensor, gint64 size, gint64 index,
                                      GError **error);
