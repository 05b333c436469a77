/* What a runtime accepts, read from a file that docs/targets.md describes. Immutable once loaded. */
#pragma once

#include "model/model.h"

/* Types as bits: one for each GraftDType, and these. */
#define GRAFT_TYPES_SEQUENCE (1ULL << 61)
#define GRAFT_TYPES_OPTIONAL (1ULL << 62)
#define GRAFT_TYPES_MAP (1ULL << 63)

typedef struct
{
  const char *name; /* of a type in the operator's signature; "" for its main one */
  guint64 types;
} GraftTypeChoice;

typedef struct
{
  int first, last; /* opsets */
  guint n_choices;
  GraftTypeChoice choices[8];
} GraftKernel;

typedef enum
{
  GRAFT_LIMIT_REQUIRED, /* attribute @name must be stated */
  GRAFT_LIMIT_ONE_OF,   /* its value, or each of its values, is among @values */
  GRAFT_LIMIT_NONE_OF,
  GRAFT_LIMIT_CONSTANT,  /* input @name */
  GRAFT_LIMIT_ZERO,      /* likewise, and all zeros */
  GRAFT_LIMIT_POSITIVE,  /* likewise, and all above zero */
  GRAFT_LIMIT_OUTPUTS,   /* no more than @number are read */
  GRAFT_LIMIT_RANK,      /* of the first input */
  GRAFT_LIMIT_SAME_RANK, /* of the inputs that broadcast */
  GRAFT_LIMIT_SAME_SHAPE,
} GraftLimitKind;

typedef struct
{
  GraftLimitKind kind;
  const char *name;
  GStrv values;
  int least, number;
} GraftLimit;

typedef struct
{
  GArray *kernels;    /* of GraftKernel; none if the runtime lacks the operator */
  GArray *limits;     /* of GraftLimit */
  gboolean is_listed; /* otherwise the target only has limits on it */
  gboolean is_untested;
} GraftSupport;

typedef enum
{
  GRAFT_SIZES_ANY,
  GRAFT_SIZES_FROM_INPUTS,
  GRAFT_SIZES_FIXED,
} GraftSizeRule;

typedef struct
{
  const char *domain;
  int lowest, highest;
} GraftOpsetRange;

typedef struct
{
  char *name; /* as it was asked for */
  char *title;
  char *source;       /* nullable */
  GPtrArray *caveats; /* sentences on what the data cannot tell */

  int ir_version, rank;                /* the highest */
  GArray *opsets;                      /* of GraftOpsetRange */
  guint64 types;                       /* that any operator can compute in */
  GraftDType converts[GRAFT_N_DTYPES]; /* what the runtime itself computes a type in, if it must */
  GraftSizeRule sizes;
  gboolean has_functions, needs_same_rank_branches, needs_inline_weights;
  gboolean wants_stored_constants; /* it often fails on nodes that only work on constants and sizes */

  GHashTable *operators;    /* `Relu` or `com.microsoft:Gelu` to a GraftSupport */
  gboolean lists_operators; /* so that it lacks the others */
  GStringChunk *names;      /* of domains, types and limits */
} GraftTarget;

/** @name: of a built-in target, or a path. Returns: (transfer full) */
GraftTarget *graft_target_load (const char *name, GError **error);
GraftTarget *graft_target_ref (const GraftTarget *target);
void graft_target_unref (GraftTarget *target);

/** Returns: (transfer full): the built-in names, by runtime and then by version */
GStrv graft_target_list_names (void);
gboolean graft_target_is_built_in (const char *name);
/** Returns: (transfer full): the title of a built-in target, without loading the rest */
char *graft_target_dup_title (const char *name);
/** Returns: (transfer none): the newest ONNX Runtime, which stands for runtimes at large */
const GraftTarget *graft_target_get_reference (void);

/** Returns: (nullable) */
const GraftOpsetRange *graft_target_find_opsets (const GraftTarget *target, const char *domain);
const GraftSupport *graft_target_find_support (const GraftTarget *target, const GraftNode *node);

/** Returns: (transfer full) (nullable): a file of data/targets */
GBytes *graft_target_lookup_data (const char *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftTarget, graft_target_unref)
