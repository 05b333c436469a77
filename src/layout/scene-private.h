/* The steps that make a scene, in their order. */
#pragma once

#include "layout/scene.h"

typedef struct _GraftBands GraftBands;

/** Decides which boxes, rows, outlets and edges there are, and what they say. */
void graft_scene_populate (GraftScene *scene, const GraftGraph *graph, const GraftShapes *shapes,
                           const GraftSceneOptions *options);

/** Gives each box its size, and its ports and labels their offsets from its corner, in flow coordinates. */
void graft_scene_size_boxes (GraftScene *scene);

/** Places the boxes, and adds the frames and wires. */
gboolean graft_scene_arrange (GraftScene *scene, const GraftJob *job, GError **error);

/** The index behind graft_scene_query(). */
GraftBands *graft_bands_new (const GraftScene *scene);
void graft_bands_free (GraftBands *bands);

/** Returns: (nullable): the count that marks a series */
const GraftText *graft_scene_set_badge (GraftScene *scene, const GraftGroup *group);
/** The room for a group's triangle, name and count. */
double graft_group_title_width (const GraftText *title, const GraftText *badge);
/** The room that an outlet's label takes in flow coordinates, while the scene is being made. */
GraftRect graft_scene_get_label_room (const GraftScene *scene, const GraftOutlet *outlet);
/** The x at which an outlet's edges pass the labels. */
double graft_outlet_get_lane (const GraftOutlet *outlet);
/** How much @box counts towards the main path; 0 for a helper. */
guint graft_box_get_weight (const GraftBox *box);
