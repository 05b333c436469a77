/* What is known of a value: anything from nothing at all to its whole data.
 *
 * Types declared in a file, inferred shapes and the results of a run are all a GraftInfo. Its maker
 * fills it; once shared it never changes. */
#pragma once

#include "dim/dim.h"
#include "tensor/tensor.h"

typedef enum
{
  GRAFT_KIND_UNKNOWN,
  GRAFT_KIND_TENSOR,
  GRAFT_KIND_SEQUENCE,
  GRAFT_KIND_OPTIONAL,
  GRAFT_KIND_MAP,
} GraftKind;

typedef struct _GraftInfo GraftInfo;

struct _GraftInfo
{
  GraftKind kind;
  GraftDType dtype; /* of a tensor's elements or a map's keys */
  int rank;         /* -1 if unknown, or if this is no tensor */
  GraftDim *dims;   /* @rank of them, allocated with the struct */

  GraftTensor *tensor; /* owned, nullable: all of the data */

  /* Owned, nullable: the elements of a small tensor of fixed shape when some are not plain numbers.
   * Element i is elements[i] / denominator, which is 1 unless the tensor is a float. */
  GraftDim *elements;
  gint64 denominator;

  GraftInfo *item; /* owned, nullable: what holds for every item of a container */

  /* Owned, nullable: a container's GraftInfo items, when their number is known. An optional has none
   * or one; a map has a tensor of keys and a tensor of values. Once shared, use only its `pdata` and `len`.
   */
  GPtrArray *items;

  /*< private >*/
  gatomicrefcount ref_count;
  GBytes *items_owner; /* owned, nullable: holds @items, which sequences share; see ops/movement/items.h */
  gpointer tally;      /* owned, nullable: what has been counted of them */
};

/** Returns: (transfer none): the info that knows nothing */
GraftInfo *graft_info_unknown (void);

/* Each of these returns a new reference. */

/** @rank: -1 if unknown. @dims: (nullable): %NULL makes each size unknown */
GraftInfo *graft_info_new (GraftDType dtype, int rank, const GraftDim *dims);
GraftInfo *graft_info_new_fixed (GraftDType dtype, int rank, const gint64 *shape);
GraftInfo *graft_info_new_for_tensor (const GraftTensor *tensor);
/** Holds a tensor, not elements, if they are all integers. @shape's product is their number. */
GraftInfo *graft_info_new_for_elements (GraftDType dtype, int rank, const gint64 *shape,
                                        const GraftDim *elements);
/** @item: (nullable). @items: (nullable) (transfer full): must unref its members when freed */
GraftInfo *graft_info_new_container (GraftKind kind, const GraftInfo *item, GPtrArray *items);
/** The type and shape of @info without its contents. */
GraftInfo *graft_info_dup_type (const GraftInfo *info);
/** What holds whichever of the two it turns out to be. */
GraftInfo *graft_info_join (const GraftInfo *a, const GraftInfo *b);
/** @info with the symbols of its sizes and elements replaced. */
GraftInfo *graft_info_substitute (const GraftInfo *info, GraftDimLookup lookup, gpointer user_data);

GraftInfo *graft_info_ref (const GraftInfo *info);
void graft_info_unref (GraftInfo *info);

/** Returns: (transfer full): an empty array that unrefs its members */
GPtrArray *graft_info_array_new (void);

/** Whether it is a tensor whose sizes are all plain numbers. @shape: (nullable): receives them */
gboolean graft_info_get_fixed_shape (const GraftInfo *info, gint64 *shape);
/** The number of elements; unknown if the rank is. */
GraftDim graft_info_count (const GraftInfo *info);
/** Whether all of its data is there, in the items too. */
gboolean graft_info_has_data (const GraftInfo *info);
/** Element @index from the tensor or the symbolic elements; unknown if absent or not a whole number. */
GraftDim graft_info_get_element (const GraftInfo *info, gint64 index);
/** Whether both say the same of type and shape; two unknown sizes count as the same. */
gboolean graft_info_same_type (const GraftInfo *a, const GraftInfo *b);

/** Returns: (transfer full): `[batch, 3, 224]`, or `[…]` if the rank is unknown */
char *graft_info_shape_to_string (const GraftInfo *info);
/** Returns: (transfer full): `float32[batch, 3]`, `sequence<int64[2]>` or `?` */
char *graft_info_to_string (const GraftInfo *info);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftInfo, graft_info_unref)
