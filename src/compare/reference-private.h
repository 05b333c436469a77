/* The two ways of filling a GraftReference. */
#pragma once

#include "compare/likeness.h"
#include "compare/reference.h"

/* What a value is held against. */
typedef struct _GraftCounterpart
{
  const GraftInfo *array; /* nullable */
  GraftLayoutChange change;
  gboolean is_relaid;     /* the array is given the value's shape */
  const GraftValue *twin; /* nullable: of the other model */
} GraftCounterpart;

/* arrays.c */
gboolean graft_reference_match_arrays (GraftReference *reference, gsize budget, const GraftJob *job,
                                       GError **error);

/* twins.c */
/** Returns: (nullable): the input, output or random draw of the other model that stands for @value */
const GraftValue *graft_reference_find_port (const GraftReference *reference, const GraftValue *value);
/** Appends the values of the other model that @value may stand for, the likeliest first. */
void graft_reference_collect_twins (const GraftReference *reference, const GraftValue *value,
                                    GPtrArray *twins);
/**
 * Makes the data of a value and of its twin comparable, in place.
 *
 * Returns: %FALSE if they are different kinds of thing
 */
gboolean graft_twins_prepare (const GraftValue *value, GraftInfo **got, const GraftValue *twin,
                              GraftInfo **want);

/* blame.c */
/** Chooses the twin of each value of the main graph. Returns: each one's own noise, by value id */
double *graft_reference_measure_nodes (GraftReference *reference, gsize budget, const GraftJob *job,
                                       GError **error);
/** Fills in the worst nodes, once the comparison is finished. */
void graft_reference_rank_nodes (GraftReference *reference, double *own_noise);

/* models.c */
gboolean graft_reference_match_model (GraftReference *reference, gsize budget, const GraftJob *job,
                                      GError **error);
