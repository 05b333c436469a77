/* Turns the selection, problems, tints and trace, which are by id, into marks on the picture on show. */
#include "app/canvas/canvas-private.h"
#include "app/canvas/legend.h"
#include "app/canvas/minimap.h"
#include "render/fonts.h"

/* A folded node passes its marks on to a reader at most this far away. */
#define MAX_STEPS_TO_BOX 64

typedef struct
{
  GraftId node;
  const GraftText *text;
} Badge;

static void
clear_problem (gpointer data)
{
  g_free ((char *) ((GraftCanvasProblem *) data)->message);
}

static void
clear_tint (gpointer data)
{
  g_free ((char *) ((GraftCanvasTint *) data)->note);
}

void
graft_canvas_init_marks (GraftCanvas *self)
{
  self->problems = g_array_new (FALSE, FALSE, sizeof (GraftCanvasProblem));
  self->tints = g_array_new (FALSE, FALSE, sizeof (GraftCanvasTint));
  self->badges = g_array_new (FALSE, FALSE, sizeof (Badge));
  g_array_set_clear_func (self->problems, clear_problem);
  g_array_set_clear_func (self->tints, clear_tint);
}

void
graft_canvas_invalidate_marks (GraftCanvas *self)
{
  if (self->workspace == NULL)
    return;
  g_clear_pointer (&self->marks, graft_marks_free);
  graft_tiles_clear (self->tiles);
  graft_minimap_invalidate (GRAFT_MINIMAP (self->minimap));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
graft_canvas_set_problems (GraftCanvas *self, const GraftCanvasProblem *problems, guint n_problems)
{
  if (n_problems == 0 && self->problems->len == 0)
    return;
  g_array_set_size (self->problems, 0);
  for (guint i = 0; i < n_problems; i++)
    {
      GraftCanvasProblem problem = problems[i];

      problem.message = g_strdup (problem.message);
      g_array_append_val (self->problems, problem);
    }
  graft_canvas_invalidate_marks (self);
}

void
graft_canvas_set_tints (GraftCanvas *self, const GraftCanvasLegend *legend, const GraftCanvasTint *tints,
                        guint n_tints)
{
  if (self->workspace == NULL || (legend == NULL && !self->tinting))
    return;
  self->tinting = legend != NULL;
  self->keeps_colours = legend != NULL && legend->keeps_colours;
  g_array_set_size (self->tints, 0);
  for (guint i = 0; self->tinting && i < n_tints; i++)
    {
      GraftCanvasTint tint = tints[i];

      tint.note = g_strdup (tint.note);
      g_array_append_val (self->tints, tint);
    }
  graft_legend_show (GRAFT_LEGEND (self->legend), legend);
  graft_canvas_invalidate_marks (self);
}

void
graft_canvas_set_badges (GraftCanvas *self, const GraftCanvasBadge *badges, guint n_badges)
{
  if (self->workspace == NULL || (n_badges == 0 && self->badges->len == 0))
    return;
  g_array_set_size (self->badges, 0);
  g_clear_pointer (&self->badge_setter, graft_typesetter_free);
  self->badge_setter = graft_typesetter_new (graft_fonts_measure, g_hash_table_new (NULL, NULL));
  for (guint i = 0; i < n_badges; i++)
    {
      graft_typesetter_add_name (self->badge_setter, GRAFT_INK_PLAIN, badges[i].text);

      Badge badge = { badges[i].node, graft_typesetter_finish (self->badge_setter, GRAFT_FONT_SMALL) };

      g_array_append_val (self->badges, badge);
    }
  graft_canvas_invalidate_marks (self);
}

void
graft_canvas_start_trace (GraftCanvas *self, gboolean downstream)
{
  guint n_nodes;
  const GraftId *nodes = graft_document_get_selected_nodes (self->document, &n_nodes);

  g_clear_pointer (&self->trace, graft_trace_free);
  self->trace = graft_trace_new (graft_document_get_graph (self->document), nodes, n_nodes,
                                 graft_document_get_selected_value (self->document), downstream);
  self->trace_downstream = downstream;
  graft_canvas_update_notice (self);
  graft_canvas_invalidate_marks (self);
}

void
graft_canvas_end_trace (GraftCanvas *self)
{
  if (self->trace == NULL)
    return;
  g_clear_pointer (&self->trace, graft_trace_free);
  graft_canvas_update_notice (self);
  graft_canvas_invalidate_marks (self);
}

const GraftBox *
graft_canvas_box_for_mark (GraftCanvas *self, GraftId id)
{
  const GraftModel *model = graft_document_get_model (self->document);
  const GraftGraph *graph = graft_model_get_graph (model, self->scene->graph);
  const GraftNode *node = graft_model_get_node (model, id);

  for (int step = 0; step < MAX_STEPS_TO_BOX && node != NULL && graph != NULL; step++)
    {
      const GraftValue *output;
      const GraftBox *box;

      if ((node = graft_node_get_ancestor_in (node, graph)) == NULL)
        break;
      if ((box = graft_scene_find_node (self->scene, node->id)) != NULL)
        return box;
      output = graft_node_get_output (node, 0);
      node = output != NULL && output->n_uses > 0 ? output->uses[0].node : NULL;
    }
  return NULL;
}

static void
mark_box (GraftCanvas *self, const GraftBox *box, GraftMark mark)
{
  if (box != NULL)
    self->marks->boxes[box - self->scene->boxes] |= mark;
}

static void
mark_value (GraftCanvas *self, GraftId value, GraftMark mark)
{
  const GraftOutlet *outlet = graft_scene_find_outlet (self->scene, value);

  if (value != 0 && value < self->scene->value_limit)
    self->marks->values[outlet != NULL ? outlet->value : value] |= mark;
}

static void
mark_selection (GraftCanvas *self)
{
  const GraftValue *value = graft_document_get_selected_value (self->document);
  const GraftNode *only = graft_document_get_selected_node (self->document);
  guint n_nodes;
  const GraftId *nodes = graft_document_get_selected_nodes (self->document, &n_nodes);

  self->marks->selected_group = graft_canvas_get_selected_group (self);
  if (self->marks->selected_group != NULL
      && graft_scene_find_frame (self->scene, self->marks->selected_group) != NULL)
    return;
  for (guint i = 0; i < n_nodes; i++)
    mark_box (self, graft_scene_find_node (self->scene, nodes[i]), GRAFT_MARK_SELECTED);
  if (only != NULL && graft_scene_find_node (self->scene, only->id) == NULL)
    value = graft_node_get_output (only, 0);
  if (value != NULL)
    mark_value (self, value->id, GRAFT_MARK_SELECTED);
}

static void
mark_problems (GraftCanvas *self)
{
  for (guint i = 0; i < self->problems->len; i++)
    {
      const GraftCanvasProblem *problem = &g_array_index (self->problems, GraftCanvasProblem, i);
      const GraftValue *value =
          graft_model_get_value (graft_document_get_model (self->document), problem->value);
      GraftMark mark = problem->is_error ? GRAFT_MARK_ERROR : GRAFT_MARK_WARNING;
      GraftId node = problem->node;

      /* A value without an edge may be out of sight in a closed group. */
      if (node == 0 && value != NULL && graft_scene_find_outlet (self->scene, value->id) == NULL)
        node = value->producer != NULL ? value->producer->id
               : value->n_uses > 0     ? value->uses[0].node->id
                                       : 0;
      mark_box (self, graft_canvas_box_for_mark (self, node), mark);
      mark_value (self, problem->value, mark);
    }
}

static void
mark_tints (GraftCanvas *self)
{
  static const GraftMark marks[] = { GRAFT_MARK_LEVEL, GRAFT_MARK_ALARM,   GRAFT_MARK_STALE,
                                     GRAFT_MARK_ADDED, GRAFT_MARK_REMOVED, GRAFT_MARK_CHANGED };

  self->marks->tinting = self->tinting && !self->keeps_colours;
  for (guint i = 0; i < self->tints->len; i++)
    {
      const GraftCanvasTint *tint = &g_array_index (self->tints, GraftCanvasTint, i);
      const GraftBox *box = tint->kind != GRAFT_TINT_STALE ? graft_canvas_box_for_mark (self, tint->node)
                                                           : graft_scene_find_node (self->scene, tint->node);

      mark_box (self, box,
                tint->kind >= GRAFT_TINT_ADDED && box != NULL && box->node != tint->node ? GRAFT_MARK_CHANGED
                                                                                         : marks[tint->kind]);
      if (box != NULL && tint->kind == GRAFT_TINT_LEVEL)
        {
          float *level = &self->marks->levels[box - self->scene->boxes];

          *level = MAX (*level, tint->level);
        }
    }
}

static void
mark_badges (GraftCanvas *self)
{
  for (guint i = 0; i < self->badges->len; i++)
    {
      const Badge *badge = &g_array_index (self->badges, Badge, i);
      const GraftBox *box = graft_scene_find_node (self->scene, badge->node);

      if (box != NULL && box->node == badge->node)
        self->marks->notes[box - self->scene->boxes] = badge->text;
    }
}

static void
mark_trace (GraftCanvas *self)
{
  const GraftTrace *trace = self->trace;

  self->marks->tracing = TRUE;
  for (GraftId node = 1; node < trace->node_limit; node++)
    if (trace->nodes[node])
      mark_box (self, graft_scene_find_node (self->scene, node), GRAFT_MARK_TRACED);
  for (GraftId value = 1; value < trace->value_limit; value++)
    if (trace->values[value])
      mark_value (self, value, GRAFT_MARK_TRACED);
  for (guint i = 0; i < self->scene->n_boxes; i++)
    self->marks->boxes[i] |= self->marks->values[self->scene->boxes[i].value] & GRAFT_MARK_TRACED;
}

const GraftMarks *
graft_canvas_get_marks (GraftCanvas *self)
{
  if (self->marks != NULL)
    return self->marks;
  self->marks = graft_marks_new (self->scene);
  mark_selection (self);
  mark_problems (self);
  mark_tints (self);
  mark_badges (self);
  if (self->trace != NULL)
    mark_trace (self);
  return self->marks;
}
