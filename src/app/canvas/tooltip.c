/* What the picture has no room for: full names and types, problems, and the figures behind tints. */
#include "app/canvas/canvas-private.h"
#include "app/document/text.h"

#define MAX_PROBLEMS 4

static void
add_line (GString *text, const char *words)
{
  g_autofree char *valid = graft_display_text (words);

  g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "", valid);
}

static void
add_name (GString *text, const char *name)
{
  g_autofree char *shown = graft_display_name (name);

  add_line (text, shown);
}

static void
describe_value (GraftCanvas *self, const GraftPick *pick, const GraftValue *value, GString *text)
{
  g_autofree char *type =
      graft_info_to_string (graft_shapes_get (graft_document_get_shapes (self->document), value));

  add_name (text, value->name);
  add_line (text, type);
  if (pick->kind == GRAFT_PICK_BOX && pick->box->kind == GRAFT_BOX_CAPTURE)
    add_line (text, _ ("This value comes from an enclosing graph."));
  else if (!graft_value_is_defined (value))
    add_line (text, _ ("Nothing defines this value."));

  const GraftNode *folded = graft_canvas_find_folded (self, pick);
  g_autofree char *hint =
      folded != NULL ? g_strdup_printf (_ ("Double-click to show the folded %s."), folded->op_type) : NULL;

  if (hint != NULL)
    add_line (text, hint);
}

static void
describe_node (GraftCanvas *self, const GraftBox *box, const GraftNode *node, GString *text)
{
  add_name (text, graft_node_get_label (node));
  for (guint i = 0; i < self->tints->len; i++)
    {
      const GraftCanvasTint *tint = &g_array_index (self->tints, GraftCanvasTint, i);

      if (tint->node == node->id && tint->note != NULL)
        add_line (text, tint->note);
    }
  if (box->opens)
    add_line (text, _ ("Double-click to look inside."));
}

static void
add_problems (GraftCanvas *self, const GraftBox *box, GraftId value, GString *text)
{
  for (guint i = 0, shown = 0; i < self->problems->len && shown < MAX_PROBLEMS; i++)
    {
      const GraftCanvasProblem *problem = &g_array_index (self->problems, GraftCanvasProblem, i);
      gboolean applies = value != 0 ? problem->value == value
                                    : box != NULL && graft_canvas_box_for_mark (self, problem->node) == box;

      if (applies && problem->message != NULL)
        {
          add_line (text, problem->message);
          shown++;
        }
    }
}

gboolean
graft_canvas_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  GraftCanvas *self = GRAFT_CANVAS (widget);
  GraftPick pick = graft_canvas_pick (self, x, y);
  GraftCanvasTarget target = graft_canvas_get_target (self, &pick);
  const GraftValue *value = graft_model_get_value (graft_document_get_model (self->document), target.value);
  const GraftNode *node = graft_model_get_node (graft_document_get_model (self->document), target.node);
  g_autoptr (GString) text = g_string_new (NULL);

  if (keyboard || self->just_clicked || self->drag.kind != GRAFT_DRAG_NONE)
    return FALSE;
  if (pick.group != NULL)
    {
      g_autofree char *size = graft_format_node_count (pick.group->n_nodes);

      add_name (text, pick.group->name);
      add_line (text, size);
      add_line (text, pick.box != NULL ? _ ("Double-click to expand.") : _ ("Double-click to collapse."));
    }
  else if (value != NULL)
    describe_value (self, &pick, value, text);
  else if (node != NULL && pick.box != NULL)
    describe_node (self, pick.box, node, text);
  add_problems (self, pick.box, target.value, text);
  gtk_tooltip_set_text (tooltip, text->str);
  return text->len > 0;
}
