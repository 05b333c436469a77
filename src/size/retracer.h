/* What the files of this folder share while they walk a model again, with extents for its sizes. */
#pragma once

#include "infer/infer.h"
#include "ops/op.h"
#include "size/plan.h"

typedef struct _GraftRetracer GraftRetracer;

typedef struct
{
  GraftInfo *info;      /* owned, nullable: with handles for sizes */
  gboolean is_setting;  /* its elements say what a node does, as a target shape's do */
  gboolean from_data;   /* it depends on the elements of an input */
  gboolean is_measured; /* it depends on the shape of a value */
} GraftTraced;

/* A node as it is visited. A constant has extents of its own for each reader. */
typedef struct
{
  const GraftNode *node;
  const GraftOp *op;
  GPtrArray *inputs; /* of GraftInfo, with handles */
} GraftVisit;

/* A list of sizes or bounds, in an input or an attribute. */
typedef struct
{
  guint input;
  const char *attr;
  GArray *dims; /* over handles; an entry that is a number is a constant of the model */
} GraftSizeList;

/** Settles what the equations left open. Returns: %FALSE to be asked again when more is known */
typedef gboolean (*GraftGuessFunc) (GraftRetracer *self, const GraftVisit *visit, gpointer data);

struct _GraftRetracer
{
  GraftSizePlan *plan;
  const GraftModel *model;
  GraftShapes *frozen;
  GraftExtents *extents;
  GraftTraced *values;   /* by id */
  GPtrArray *visits;     /* in order */
  GraftVisit **visit_of; /* by node id, nullable */
  GPtrArray *roots;      /* the extent of each of the plan's symbols */
  GPtrArray
      *sides; /* the axes of the first input that has a root, which are roots or lie beside one in an image */
  GHashTable *axes_by_number; /* frozen numbers to the axes that had them, the earliest first */
  GHashTable *answers;        /* nullable */
  GHashTable *asked;          /* the keys of the choices so far */
  GArray *guesses;
  GPtrArray **mends;       /* by node id, nullable */
  GHashTable *same_padded; /* nodes */
  gboolean is_closing;     /* what is still open will meet nothing more */
};

/* retracer.c */

/** The first refusal stands. */
void graft_retracer_refuse (GraftRetracer *self, const GraftNode *node, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/**
 * Lets the user pick one of @answers, of which %NULL ones do not apply. A key is asked once.
 *
 * @key: (nullable): %NULL takes the node's label
 * Returns: an index of @answers; @usual unless the user says otherwise
 */
int graft_retracer_choose (GraftRetracer *self, const GraftNode *node, const char *key, const char *title,
                           const GraftSizeAnswer *const *answers, int count, int usual);

/** @data: (transfer full) (nullable): freed with g_free() */
void graft_retracer_guess_later (GraftRetracer *self, const GraftVisit *visit, GraftGuessFunc guess,
                                 gpointer data);
/** The same, but only when the others have had their turn. It is asked once. */
void graft_retracer_guess_last (GraftRetracer *self, const GraftVisit *visit, GraftGuessFunc guess,
                                gpointer data);

/** Returns: the mend of that input, which is made if need be */
GraftSizeMend *graft_retracer_get_mend (GraftRetracer *self, const GraftNode *node, GraftSizeMendKind kind,
                                        guint input);
/** Whether @dim, over handles, follows none of the sizes that change. It may hold one, as `16*batch` does. */
gboolean graft_retracer_is_constant (GraftRetracer *self, GraftDim dim);
/** @size: over handles and symbols. It is dropped if it turns out to be the frozen number. */
void graft_retracer_mend_entry (GraftRetracer *self, const GraftVisit *visit, const GraftSizeList *list,
                                guint position, GraftDim size);

const GraftInfo *graft_retracer_get_frozen (const GraftRetracer *self, const GraftValue *value);
/** Returns: (transfer full) (nullable): the data that @value has at the frozen size, if stored or small */
GraftTensor *graft_retracer_dup_data (const GraftRetracer *self, const GraftValue *value);
/** Returns: (nullable): the stored constant that @value is, or is a copy of */
GraftValue *graft_retracer_find_stored (GraftValue *value);
GraftExtent *graft_retracer_get_axis (GraftRetracer *self, const GraftVisit *visit, guint input, int axis);
/** Gives output @index these extents, one for each axis that it has at the frozen size. */
void graft_retracer_set_axes (GraftRetracer *self, const GraftVisit *visit, guint index,
                              GraftExtent *const *axes);

/** Returns: %FALSE, with nothing to clear, if its length is unknown; an absent list is empty */
gboolean graft_size_list_read (const GraftVisit *visit, const char *attr, guint input, GraftSizeList *list);
void graft_size_list_clear (GraftSizeList *list);

static inline GraftDim
graft_size_list_get (const GraftSizeList *list, guint position)
{
  return g_array_index (list->dims, GraftDim, position);
}

/** Returns: (nullable): the one root that @size is made from */
GraftExtent *graft_retracer_find_root (const GraftRetracer *self, GraftDim size);
/** Returns: (transfer container): the axes of values that are known to change, the earliest first */
GPtrArray *graft_retracer_list_changing (const GraftRetracer *self);
/** Prepares graft_retracer_find_like(), once the walk is over. */
void graft_retracer_index_axes (GraftRetracer *self);
/** Returns: (nullable): the earliest extent that is made from @root alone and was @frozen */
GraftExtent *graft_retracer_find_like (const GraftRetracer *self, GraftExtent *root, gint64 frozen);
/** Whether @root is an axis of an input of four or more axes, or one of several that change together. */
gboolean graft_retracer_is_spatial (const GraftRetracer *self, GraftExtent *root);

/* walk.c */

gboolean graft_retracer_walk (GraftRetracer *self, const GraftJob *job, GError **error);
/** Sets the outputs by the operator's shape rule. */
void graft_retracer_apply_rule (GraftRetracer *self, const GraftVisit *visit);

/* Each of these visits one kind of operator. Returns: %FALSE to leave it to its shape rule */

/* regroup.c */
gboolean graft_retrace_reshape (GraftRetracer *self, const GraftVisit *visit);
gboolean graft_retrace_concat (GraftRetracer *self, const GraftVisit *visit);
gboolean graft_retrace_split (GraftRetracer *self, const GraftVisit *visit);
/** Settles one cut whose whole is known. Returns: %FALSE if there is none */
gboolean graft_retracer_settle_cut (GraftRetracer *self, guint *first);
void graft_retracer_check_tangles (GraftRetracer *self);

/* stretch.c */
gboolean graft_retrace_expand (GraftRetracer *self, const GraftVisit *visit);
gboolean graft_retrace_tile (GraftRetracer *self, const GraftVisit *visit);
gboolean graft_retrace_range (GraftRetracer *self, const GraftVisit *visit);
gboolean graft_retrace_resize (GraftRetracer *self, const GraftVisit *visit);

/* slices.c */
gboolean graft_retrace_slice (GraftRetracer *self, const GraftVisit *visit);
/* indices.c */
gboolean graft_retrace_gather (GraftRetracer *self, const GraftVisit *visit);
gboolean graft_retrace_top_k (GraftRetracer *self, const GraftVisit *visit);
gboolean graft_retrace_indexing (GraftRetracer *self, const GraftVisit *visit);

/* padding.c */
void graft_retracer_find_same_padding (GraftRetracer *self);
gboolean graft_retrace_same_padding (GraftRetracer *self, const GraftVisit *visit);
/* pools.c */
gboolean graft_retrace_pool (GraftRetracer *self, const GraftVisit *visit);

/* Once all extents are solved: operands.c and numbers.c */
void graft_retracer_explain_tables (GraftRetracer *self);
void graft_retracer_explain_numbers (GraftRetracer *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftSizeList, graft_size_list_clear)
