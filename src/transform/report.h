/* What a transform did and what its proof showed. The CLI prints it and the window shows it. */
#pragma once

#include "proof/verdict.h"

/* It owns its texts, which are translated. All but @label and @op_type are nullable. */
typedef struct
{
  GraftId node; /* or 0 */
  char *label, *op_type;
  char *reason;
  char *before, *after;
  char *skip;       /* the option that leaves this change out, as written in a line */
  gboolean skipped; /* the line has that option */
} GraftNodeChange;

/* Something that the transform decided, and that the user may decide otherwise. */
typedef struct
{
  char *key; /* the same in every run */
  char *title;
  GraftId node;       /* or 0 */
  GPtrArray *labels;  /* of the answers */
  GPtrArray *options; /* what picks each answer, as written in a line */
  guint chosen;
} GraftChoice;

typedef struct
{
  char *op_type; /* with its domain, unless that is ONNX's own */
  guint before, after;
} GraftOperatorChange;

typedef struct
{
  const char *transform;
  char *line;        /* as it was applied, with its newline; nullable if it was refused */
  char *description; /* nullable likewise */
  GError *refusal;   /* nullable; GRAFT_ERROR_UNVERIFIED if the result only lacks consent */
  GraftId culprit;   /* the node that the refusal names, or 0 */

  GraftVerdict *verdict;
  GPtrArray *changes;        /* of GraftNodeChange; the runner lists them if the transform does not */
  gboolean explains_changes; /* the transform listed them itself */
  GPtrArray *choices;        /* of GraftChoice */
  GPtrArray *conditions;     /* sentences on the inputs that the result accepts */
  GPtrArray *notes;          /* sentences */

  GArray *operators; /* of GraftOperatorChange, for those whose count changed; the largest drop first */
  guint nodes_before, nodes_after;
  guint64 bytes_before, bytes_after;
} GraftReport;

GraftReport *graft_report_new (const char *transform);
GraftReport *graft_report_ref (const GraftReport *report);
void graft_report_unref (GraftReport *report);

/** @node: (nullable). Returns: (transfer none): for the caller to add its other texts to */
GraftNodeChange *graft_report_add_change (GraftReport *report, const GraftNode *node, const char *reason, ...)
    G_GNUC_PRINTF (3, 4);
/** Adds a change that names the operators which now do the work of @node. @added: nodes */
void graft_report_add_rewriting (GraftReport *report, const GraftNode *node, const char *reason,
                                 const GPtrArray *added);
/** Returns: (transfer none) */
GraftChoice *graft_report_add_choice (GraftReport *report, const char *key, const char *title, GraftId node);
/** @value: (nullable): what follows @option, escaped as by graft_word_escape() */
void graft_choice_add_answer (GraftChoice *choice, const char *label, const char *option, const char *value,
                              gboolean chosen);
/** The same for GraftNodeChange.skip. */
void graft_node_change_set_skip (GraftNodeChange *change, const char *option, const char *value,
                                 gboolean skipped);
void graft_report_add_condition (GraftReport *report, const char *format, ...) G_GNUC_PRINTF (2, 3);
void graft_report_add_note (GraftReport *report, const char *format, ...) G_GNUC_PRINTF (2, 3);

/** Moves the changes, conditions and notes of @inner, a transform that this one ran, to @report. */
void graft_report_absorb (GraftReport *report, GraftReport *inner);
/** Fills in the counts, and the changes unless the transform has listed them. */
void graft_report_compare (GraftReport *report, const GraftModel *before, const GraftModel *after);

gboolean graft_report_changes_size (const GraftReport *report);
/** Returns: (transfer full): whole lines; after a refusal, only the choices that might lift it */
char *graft_report_to_string (const GraftReport *report);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftReport, graft_report_unref)
