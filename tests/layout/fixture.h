/* Scenes of test models, and what must hold of every scene. */
#pragma once

#include "layout/scene.h"
#include "support/cases.h"
#include "support/model-text.h"

typedef struct
{
  GraftModel *model;
  GraftShapes *shapes;
  GraftGroups *groups;
  GraftScene *scene;
} Drawn;

typedef enum
{
  DRAW_EXPANDED = 0,
  DRAW_OVERVIEW = 1 << 0,
  DRAW_COLLAPSED = 1 << 1,
  DRAW_FLAT = 1 << 2,
  DRAW_WITHOUT_ARITHMETIC = 1 << 3,
  DRAW_FOLDED = 1 << 4, /* quantisers and idioms */
  DRAW_SIDEWAYS = 1 << 5,
  DRAW_IN_FULL = 1 << 6, /* names and all attributes */
} DrawFlags;

double measure_evenly (GraftFont font, const char *text);

/** Lays out the main graph with a font of even widths, and checks the result with assert_sound(). */
Drawn *draw_text (const char *text, DrawFlags flags);
void drawn_free (Drawn *drawn);
/** Replaces the scene by that of @graph. */
void drawn_show (Drawn *drawn, const GraftGraph *graph, DrawFlags flags);

const GraftBox *drawn_box (const Drawn *drawn, const char *node);
/** Returns: (transfer full): the node's rows, separated by `; ` */
char *drawn_rows (const Drawn *drawn, const char *node);
/** Returns: (transfer full): those of the operators and closed groups, separated by spaces */
char *drawn_titles (const Drawn *drawn);
/** Returns: (transfer full): `name:nodes` for each group, after a `>` for each one around it */
char *describe_groups (const GraftGroups *groups);

/** Nothing overlaps, frames hold their members, and each edge joins its boxes without crossing another. */
void assert_sound (const GraftScene *scene);

/** Returns: (transfer full): a stack of residual blocks with shape arithmetic and a shared mask */
char *write_decoder (guint n_layers);

void add_group_tests (void);
void add_folding_tests (void);
void add_structure_tests (void);
void add_scene_tests (void);
void add_picture_tests (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Drawn, drawn_free)
