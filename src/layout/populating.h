/* Shared by the files that fill a scene: populate.c with boxes and edges, the others with what they say. */
#pragma once

#include "layout/roles.h"
#include "layout/scene-private.h"

typedef struct
{
  GraftScene *scene;
  const GraftGraph *graph;
  const GraftShapes *shapes;
  const GraftSceneOptions *options;
  const GraftId *order;
  guint8 *roles;
  const GraftGroup **closed_around; /* by group: the outermost closed group that holds it */
  guint8 *enclosed;                 /* by value: an input that lies within a closed group */
  guint *last_reader;               /* by value: one more than the last closed group that got an edge */
  GHashTable *schemas;              /* by operator name, for ONNX's own */
  GArray *boxes, *rows, *outlets, *edges;
} Populating;

#define BOX(p, index) (&g_array_index ((p)->boxes, GraftBox, (index)))
#define OUTLET(p, index) (&g_array_index ((p)->outlets, GraftOutlet, (index)))

/* populate.c */
/** Whether @value shows within its readers, and not as an edge. */
gboolean graft_populating_is_row (const Populating *p, const GraftValue *value);
/** Returns: (nullable): the integers that @value is a folded dequantisation of */
const GraftValue *graft_populating_get_quantised (const Populating *p, const GraftValue *value);

/* wording.c. Rows go to the newest box. */
const GraftText *graft_populating_set_name (Populating *p, const char *name, GraftFont font);
/** Ends the text being set as a row. */
void graft_populating_finish_row (Populating *p, GraftId value, int input);
/** Each gives the newest box its title, rows and colour. */
void graft_populating_describe_operator (Populating *p, const GraftNode *node);
void graft_populating_describe_group (Populating *p, const GraftGroup *group);
/** Once all edges are there. */
void graft_populating_label_outlets (Populating *p);

/* attributes.c */
/** @schema: (nullable) */
void graft_populating_add_attributes (Populating *p, const GraftNode *node, const GraftSchema *schema);
