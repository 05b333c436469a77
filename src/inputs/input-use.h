/* What an input's numbers are for, told from the nodes that read it and from its name. */
#pragma once

#include "infer/infer.h"

/* A later one wins over an earlier one. */
typedef enum
{
  GRAFT_USE_PLAIN,
  GRAFT_USE_POSITIVE, /* a divisor, a scale, or under a root or logarithm */
  GRAFT_USE_OFFSETS,  /* bounds of a slice, or margins */
  GRAFT_USE_COUNT,    /* a size or a number of repeats */
  GRAFT_USE_INDEX,
  GRAFT_USE_POSITIONS,
  GRAFT_USE_LENGTH, /* of each sample's sequence */
  GRAFT_USE_MASK,
  GRAFT_USE_LIST,   /* the reader's sizes say what it must be: axes, parts, a target shape, a total length */
  GRAFT_USE_CHOICE, /* one number that picks a branch: a flag, a sample rate, or one compared with constants
                     */
} GraftUseKind;

typedef struct
{
  GraftUseKind kind;
  gint64 limit; /* the size of the smallest axis that it indexes or gives a length of; 0 if unknown */

  /* For a choice, the values to take turns with, the usual one first. For a list, its elements, of which
   * the last is repeated. */
  double numbers[GRAFT_MAX_RANK];
  guint n_numbers;
} GraftInputUse;

GraftInputUse graft_input_find_use (const GraftValue *input, const GraftShapes *shapes);

/** Whether a tensor of @type is small enough, and of a kind, to steer sizes or branches. */
gboolean graft_input_may_be_setting (const GraftInfo *type);
gboolean graft_input_use_is_setting (const GraftInputUse *use);
