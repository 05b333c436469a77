/* Everything in a model that a target refuses, in a form that a mend can act on. */
#pragma once

#include "check/check.h"
#include "target/target.h"

typedef enum
{
  GRAFT_OBSTACLE_IR_VERSION,
  GRAFT_OBSTACLE_OPSET, /* of the domain @name; @number would do */
  GRAFT_OBSTACLE_FUNCTIONS,
  GRAFT_OBSTACLE_OPERATOR, /* @number: the highest earlier opset that has a kernel, or 0 */
  GRAFT_OBSTACLE_TYPE,     /* of @input, or of an output if that is -1; @types would do */
  GRAFT_OBSTACLE_LIMIT,    /* @limit, at @input if it concerns one */
  GRAFT_OBSTACLE_RANK,
  GRAFT_OBSTACLE_SIZE,
  GRAFT_OBSTACLE_BRANCHES,
  GRAFT_OBSTACLE_EXTERNAL_DATA,
  GRAFT_OBSTACLE_CONSTANT_WORK, /* a risk, not a sure refusal */
  GRAFT_OBSTACLE_UNCHECKED,     /* no refusal, but a gap in what is known */
} GraftObstacleKind;

typedef struct
{
  GraftObstacleKind kind;
  GraftId node, value; /* or 0 */
  char *message;
  const char *advice; /* nullable: what the user must do, since no mend can */
  const char *name;
  int number, input;
  guint64 types;
  const GraftLimit *limit;
} GraftObstacle;

/** Returns: (transfer full): of GraftObstacle; the model's own first, then by node */
GArray *graft_target_find_obstacles (const GraftTarget *target, const GraftModel *model,
                                     const GraftShapes *shapes);

/**
 * The same as findings. Without a @target, only a warning if no known runtime reads the model's versions.
 *
 * Returns: (transfer full): of GraftFinding
 */
GPtrArray *graft_check_target (const GraftTarget *target, const GraftModel *model, const GraftShapes *shapes);
gboolean graft_finding_is_of_target (const GraftFinding *finding);
