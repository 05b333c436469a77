/* Finding one's way in a scene: what lies at a point, and which box is next to another. */
#pragma once

#include "layout/scene.h"

typedef enum
{
  GRAFT_PICK_NOTHING,
  GRAFT_PICK_BOX,
  GRAFT_PICK_ROW,
  GRAFT_PICK_INPUT_PORT,
  GRAFT_PICK_OUTPUT_PORT,
  GRAFT_PICK_EDGE,     /* or its label */
  GRAFT_PICK_EXPANDER, /* the triangle of an open or closed group */
  GRAFT_PICK_FRAME_TITLE,
} GraftPickKind;

/* What does not apply is %NULL. An edge comes with its outlet, but a shared trunk has no one edge. */
typedef struct
{
  GraftPickKind kind;
  const GraftBox *box;
  const GraftRow *row;
  const GraftOutlet *outlet;
  const GraftEdge *edge;
  const GraftGroup *group;
} GraftPick;

/** @tolerance: how far from a line still counts. @ports: whether they can be picked */
GraftPick graft_scene_pick (const GraftScene *scene, double x, double y, double tolerance, gboolean ports);

typedef enum
{
  GRAFT_DIRECTION_UP,
  GRAFT_DIRECTION_DOWN,
  GRAFT_DIRECTION_LEFT,
  GRAFT_DIRECTION_RIGHT,
} GraftDirection;

/**
 * @step is in flow coordinates. Up and down follow an edge, the main path if it passes. Left and right go to
 * a box that shares a producer or a reader with @box.
 *
 * Returns: (nullable)
 */
const GraftBox *graft_scene_step (const GraftScene *scene, const GraftBox *box, GraftDirection step);

/** Returns: (nullable): where the main path starts */
const GraftBox *graft_scene_get_start (const GraftScene *scene);
