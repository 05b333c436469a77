/* What the parts of the walk share. */
#pragma once

#include "window/harness.h"

typedef struct
{
  GRand *random;
  guint seed, n_files;
} Walk;

/** Returns: a number below @count, or 0 */
static inline guint
walk_pick (Walk *walk, guint count)
{
  return g_rand_int_range (walk->random, 0, (int) MAX (count, 1));
}

#define WALK_PICK_FROM(walk, array) ((array)[walk_pick (walk, G_N_ELEMENTS (array))])

/* controls.c */
/** Uses one of the buttons, fields and lists on show, by a real click or without one. */
void walk_use_control (Walk *walk, GtkWindow *window);
void walk_press_key (Walk *walk);
/** Clicks, drags or scrolls, mostly on something that is drawn. */
void walk_point_at_canvas (Walk *walk, GraftWorkspace *workspace);

/* files.c */
void walk_write_model (Walk *walk, const char *path);
void walk_open_another (Walk *walk);
void walk_answer_chooser (Walk *walk, GtkWindow *chooser);
