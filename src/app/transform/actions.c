#include "app/transform/actions.h"

#include "app/preview/runner.h"
#include "app/transform/panel.h"
#include "line/line.h"

#define PANEL_KEY "transform-panel"

static const GraftTransformForm *const forms[] = {
  &graft_batch_form,      &graft_size_form,        &graft_simplify_form,   &graft_opset_form,
  &graft_rank_form,       &graft_precision_form,   &graft_dequantize_form, &graft_merge_form,
  &graft_preprocess_form, &graft_postprocess_form,
};

static GraftTransformPanel *
get_panel (GraftWorkspace *workspace)
{
  GraftTransformPanel *panel = g_object_get_data (G_OBJECT (workspace), PANEL_KEY);

  if (panel == NULL)
    {
      panel = graft_transform_panel_new (workspace);
      g_object_set_data (G_OBJECT (workspace), PANEL_KEY, panel);
    }
  return panel;
}

static void
open_form (GraftWorkspace *workspace, const char *name, GVariant *values)
{
  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    if (g_str_equal (forms[i]->action, name))
      graft_transform_panel_open (get_panel (workspace), forms[i], values);
}

static void
form_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  open_form (workspace, g_action_get_name (G_ACTION (action)), NULL);
}

static void
open_transform_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  g_autoptr (GVariant) values = NULL;
  const char *name;

  g_variant_get (parameter, "(&s@aay)", &name, &values);
  open_form (workspace, name, values);
}

static void
preview_lines_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  const char *title, *lines;

  g_variant_get (parameter, "(&s^&ay)", &title, &lines);
  graft_transform_panel_open_lines (get_panel (workspace), title, lines, NULL);
}

/* The overflow may arise only on the inputs of the run that found it, so those are measured too. */
static void
widen_action (GSimpleAction *action, GVariant *id, gpointer workspace)
{
  const GraftNode *node = graft_model_get_node (
      graft_document_get_model (graft_workspace_get_document (workspace)), g_variant_get_uint32 (id));
  g_autofree char *word =
      node != NULL && graft_graph_get_function (node->graph) == NULL ? graft_line_node_word (node) : NULL;
  g_autofree char *line =
      graft_line_for_graph ("set-precision", NULL, "float16", word != NULL ? "--keep" : NULL, word, NULL);

  graft_transform_panel_open_lines (get_panel (workspace), _ ("Widen What Overflows"), line,
                                    graft_runner_get_used_inputs (graft_runner_of (workspace)));
}

void
graft_transform_attach (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = { { "open-transform", open_transform_action, "(saay)" },
                                          { "preview-lines", preview_lines_action, "(say)" },
                                          { "widen-node", widen_action, "u" } };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    {
      g_autofree char *action = g_strconcat ("win.", forms[i]->action, NULL);

      g_action_map_add_action_entries (G_ACTION_MAP (workspace),
                                       &(GActionEntry){ forms[i]->action, form_action }, 1, workspace);
      if (forms[i]->keys != NULL)
        graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_EDIT, _ (forms[i]->title), forms[i]->keys,
                                      action);
    }
}
