/* What the checks of this folder share. */
#pragma once

#include "check/check.h"

typedef struct
{
  const GraftModel *model;
  const GraftShapes *shapes; /* %NULL while weights are read */
  GPtrArray *graphs;         /* nullable for a check that does not walk them */
  GPtrArray *findings;
} GraftChecker;

/** Adds a finding at @node and @value, either of which may be %NULL. @advice: (nullable) */
GraftFinding *graft_checker_add (GraftChecker *self, GraftFindingCode code, const GraftNode *node,
                                 const GraftValue *value, const char *advice, const char *format, ...)
    G_GNUC_PRINTF (6, 7);
/** Appends a sentence to the message. */
void graft_finding_extend (GraftFinding *finding, const char *format, ...) G_GNUC_PRINTF (2, 3);

/** Says that @n_others more nodes have the same fault. */
void graft_finding_extend_to_others (GraftFinding *finding, guint n_others);

/** Returns: (nullable): the reader of @value that the model has had longest */
GraftNode *graft_checker_find_reader (const GraftValue *value);

/* The checks, in the order in which they run. */
void graft_check_versions (GraftChecker *self);
void graft_check_stored_data (GraftChecker *self);
void graft_check_names (GraftChecker *self);
void graft_check_order (GraftChecker *self);
void graft_check_nodes (GraftChecker *self);
void graft_check_strict_nodes (GraftChecker *self);
void graft_check_form (GraftChecker *self);
void graft_check_declarations (GraftChecker *self);
void graft_check_interface (GraftChecker *self);
void graft_check_training (GraftChecker *self);
void graft_check_batch_use (GraftChecker *self);
void graft_check_use (GraftChecker *self);
