/* What is wrong with a model: every independent fault, each at its root. */
#pragma once

#include "infer/infer.h"

typedef enum
{
  GRAFT_SEVERITY_ERROR,   /* runtimes refuse the model, or it has no defined result */
  GRAFT_SEVERITY_WARNING, /* some input still runs */
} GraftSeverity;

/* In the order in which findings are listed and fixed: what may cause others comes first. */
typedef enum
{
  GRAFT_FINDING_IR_VERSION,
  GRAFT_FINDING_MISSING_DATA,
  GRAFT_FINDING_BAD_TENSOR,
  GRAFT_FINDING_DUPLICATE_NAME,
  GRAFT_FINDING_UNDEFINED_VALUE,
  GRAFT_FINDING_CYCLE,
  GRAFT_FINDING_UNSORTED_NODES,
  GRAFT_FINDING_BAD_GRAPH,
  GRAFT_FINDING_MISSING_OPSET,
  GRAFT_FINDING_BAD_ATTRIBUTE,
  GRAFT_FINDING_BAD_ARITY,
  GRAFT_FINDING_TYPE_MISMATCH,
  GRAFT_FINDING_UNKNOWN_OP,
  GRAFT_FINDING_OP_NOT_IN_OPSET,
  GRAFT_FINDING_SHAPE_MISMATCH,
  GRAFT_FINDING_BAD_VALUE,
  GRAFT_FINDING_NEGATIVE_DIM,
  GRAFT_FINDING_FROZEN_DIM,
  GRAFT_FINDING_STALE_SHAPE,
  GRAFT_FINDING_MISSING_TYPE,
  GRAFT_FINDING_TRAINING_MODE,
  GRAFT_FINDING_PARTIAL_BATCH,
  GRAFT_FINDING_MIXED_SAMPLES,
  GRAFT_FINDING_DUPLICATE_OUTPUT,
  GRAFT_FINDING_WEIGHTS_AS_INPUTS,
  GRAFT_FINDING_DATA_LOCATION,
  GRAFT_FINDING_NON_FINITE,
  GRAFT_FINDING_NO_OUTPUT,
  GRAFT_FINDING_DEAD_NODE,
  GRAFT_FINDING_TARGET_VERSION,
  GRAFT_FINDING_TARGET_OPERATOR,
  GRAFT_FINDING_TARGET_LIMIT,
  GRAFT_FINDING_NOT_CHECKED,
  GRAFT_N_FINDING_CODES
} GraftFindingCode;

/* Tells apart the faults of one code that have different fixes. */
typedef enum
{
  GRAFT_FLAW_NONE,
  GRAFT_FLAW_DATA_WRITTEN_TWICE,
  GRAFT_FLAW_DUPLICATE_INITIALIZER,
  GRAFT_FLAW_DUPLICATE_INPUT,
  GRAFT_FLAW_DUPLICATE_KEY,
  GRAFT_FLAW_FUNCTION_OPSET,
  GRAFT_FLAW_INPUT_RANK,
  GRAFT_FLAW_NEGATIVE_PERM,
  GRAFT_FLAW_RETIRED_OPERATOR,
  GRAFT_FLAW_RETURNS_OUTER,
  GRAFT_FLAW_RIVAL_ATTRIBUTE,
  GRAFT_FLAW_RUNTIME_EXTENSION,
  GRAFT_FLAW_SURPLUS_SLOTS,
  GRAFT_FLAW_UNCLEAR_ATTRIBUTE,
  GRAFT_FLAW_UNNAMED_GRAPH,
  GRAFT_FLAW_UNNAMED_OUTPUT,
} GraftFlaw;

typedef struct
{
  GraftFindingCode code;
  GraftSeverity severity;
  GraftId graph;
  GraftId node;         /* or 0 */
  GraftId value;        /* or 0 */
  char *message;        /* what is wrong, in whole sentences; may be invalid UTF-8 */
  char *advice;         /* nullable: what to do, unless @message says so */
  gboolean holds_batch; /* set by graft_check_frozen_batch() */
  gboolean can_retrace; /* likewise: change-size can free it */
  GraftFlaw flaw;
  guint input; /* of a `type-mismatch` with a value: where the node reads it */
} GraftFinding;

/** Returns: the name that never changes, such as `frozen-dim` */
const char *graft_finding_code_get_name (GraftFindingCode code);
/** Returns: a translated heading */
const char *graft_finding_code_get_title (GraftFindingCode code);
gboolean graft_finding_code_parse (const char *name, GraftFindingCode *code, GError **error);

/** Returns: (transfer full): an empty array of GraftFinding that frees its members */
GPtrArray *graft_findings_new (void);
/** Errors first, then by code; otherwise the order is kept. */
void graft_findings_sort (GPtrArray *findings);
guint graft_findings_count (const GPtrArray *findings, GraftSeverity severity);
/** Returns: (transfer full): such as `1 error, 2 warnings` */
char *graft_findings_dup_summary (const GPtrArray *findings);

/**
 * Everything that can be told without reading large weights.
 *
 * @shapes: of @model, inferred without options
 * Returns: (transfer full): sorted GraftFinding
 */
GPtrArray *graft_check_graphs (const GraftModel *model, const GraftShapes *shapes);

/** Appends to @findings those of the faults of @shapes from the one at @first on. */
void graft_check_faults (const GraftModel *model, const GraftShapes *shapes, guint first,
                         GPtrArray *findings);

/**
 * If @findings, from graft_check_graphs(), show a frozen batch, replaces its symptoms with every node
 * that holds it. That may read constants and infer the model several times.
 */
void graft_check_frozen_batch (const GraftModel *model, const GraftShapes *shapes, GPtrArray *findings,
                               const GraftJob *job);

/* Remembers which weights have been read, so that a check after an edit reads only new ones. Thread-safe. */
typedef struct _GraftWeightMemo GraftWeightMemo;

GraftWeightMemo *graft_weight_memo_new (void);
GraftWeightMemo *graft_weight_memo_ref (GraftWeightMemo *memo);
void graft_weight_memo_unref (GraftWeightMemo *memo);

/**
 * Reads every weight, which may take long.
 *
 * @memo: (nullable)
 * Returns: (transfer full): sorted GraftFinding; %NULL if cancelled, or if the file has been overwritten
 */
GPtrArray *graft_check_weights (const GraftModel *model, GraftWeightMemo *memo, const GraftJob *job,
                                GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftWeightMemo, graft_weight_memo_unref)
