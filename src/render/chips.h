/* Boxes seen from afar, whose titles grow into the room that labels leave free. */
#pragma once

#include "layout/scene.h"

typedef struct
{
  GraftRect rect; /* holds the box's own */
  double factor;  /* of the title's size in the scene; 0 if there is no room to read it */
} GraftChip;

/** The titles of two chips never meet. */
GraftChip graft_chip_fit (const GraftScene *scene, const GraftBox *box, double zoom);
