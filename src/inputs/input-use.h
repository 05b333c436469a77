/* What an input's numbers are for, told from the nodes that read it and from its name. */
#pragma once

#include "infer/infer.h"

/* A later one wins over an earlier one. */
typedef enum
{
  GRAFT_USE_PLAIN,
  GRAFT_USE_POSITIVE, /* a divisor, a scale, or under a root or logarithm */
  GRAFT_USE_COUNT,    /* a size or a number of repeats */
  GRAFT_USE_INDEX,
  GRAFT_USE_POSITIONS,
  GRAFT_USE_LENGTH, /* of each sample's sequence */
  GRAFT_USE_RESHAPE,
  GRAFT_USE_MASK,
  GRAFT_USE_SAMPLE_RATE,
} GraftUseKind;

typedef struct
{
  GraftUseKind kind;
  gint64 limit; /* the size of the smallest axis that it indexes or gives a length of; 0 if unknown */
} GraftInputUse;

GraftInputUse graft_input_find_use (const GraftValue *input, const GraftShapes *shapes);
