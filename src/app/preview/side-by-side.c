#include "app/preview/side-by-side.h"

#include "app/document/text.h"
#include "app/preview/differences.h"
#include "app/preview/linking.h"
#include "app/preview/runner.h"
#include "app/shell/worker.h"
#include "model/io.h"

#define WORKSPACE_KEY "graft-side-by-side"

struct _GraftSideBySide
{
  GtkBox parent_instance;

  GtkLabel *title, *status;

  GraftWorkspace *workspace;
  GraftDocument *document;
  GraftCanvas *canvas; /* owned */
  GraftLink *link;
  GCancellable *comparing; /* nullable */
  GraftDiff *diff;         /* nullable: while that is being made, as is @stops */
  GArray *stops;
  guint position; /* of the stop on show, from 1 */
};

G_DEFINE_FINAL_TYPE (GraftSideBySide, graft_side_by_side, GTK_TYPE_BOX)

GraftSideBySide *
graft_side_by_side_of (GraftWorkspace *workspace)
{
  return g_object_get_data (G_OBJECT (workspace), WORKSPACE_KEY);
}

GraftCanvas *
graft_side_by_side_get_canvas (GraftSideBySide *self)
{
  return self->canvas;
}

GraftDocument *
graft_side_by_side_get_document (GraftSideBySide *self)
{
  return self->document;
}

static void
set_status (GraftSideBySide *self, const char *text)
{
  g_autofree char *whole = graft_display_text (text), *line = g_strdelimit (g_strdup (whole), "\n", ' ');

  gtk_label_set_text (self->status, line);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->status), whole);
}

static void
allow_walking (GraftWorkspace *workspace, gboolean allowed)
{
  graft_workspace_enable_action (workspace, "next-difference", allowed);
  graft_workspace_enable_action (workspace, "previous-difference", allowed);
}

static gboolean
is_marking (GraftWorkspace *workspace)
{
  g_autoptr (GVariant) state = g_action_group_get_action_state (G_ACTION_GROUP (workspace), "colour-nodes");

  return g_str_equal (g_variant_get_string (state, NULL), "changes");
}

void
graft_side_by_side_tint (GraftSideBySide *self)
{
  if (self->stops != NULL)
    graft_mark_differences (graft_workspace_get_canvas (self->workspace), self->stops, NULL);
}

/* Comparing, anew after every edit */

typedef struct
{
  GraftSideBySide *bar;
  GraftModel *other, *model;
  GraftDiff *diff;
} CompareJob;

static void
compare_job_free (gpointer data)
{
  CompareJob *comparing = data;

  g_object_unref (comparing->bar);
  graft_model_unref (comparing->other);
  graft_model_unref (comparing->model);
  g_clear_pointer (&comparing->diff, graft_diff_free);
  g_free (comparing);
}

static gboolean
compare_worker (gpointer data, const GraftJob *job, GError **error)
{
  CompareJob *comparing = data;

  comparing->diff = graft_diff_new (comparing->other, comparing->model, job, error);
  return comparing->diff != NULL;
}

static void
compare_done (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  CompareJob *comparing = data;
  GraftSideBySide *self = comparing->bar;
  g_autofree char *counts = NULL;

  if (self->comparing != window_job->job->cancellable)
    return;
  if (error != NULL)
    {
      set_status (self, error->message);
      return;
    }
  self->diff = g_steal_pointer (&comparing->diff);
  self->stops = graft_list_differences (self->diff, comparing->other, comparing->model);
  self->position = 0;
  set_status (self, counts = graft_count_differences (self->stops));
  allow_walking (self->workspace, self->stops->len > 0);
  graft_mark_differences (self->canvas, self->stops, gtk_label_get_text (self->title));
  if (is_marking (self->workspace))
    graft_side_by_side_tint (self);
  graft_link_set_pairing (self->link, self->diff->pairing);
}

static void
forget_differences (GraftSideBySide *self)
{
  g_cancellable_cancel (self->comparing);
  g_clear_object (&self->comparing);
  g_clear_pointer (&self->stops, g_array_unref);
  g_clear_pointer (&self->diff, graft_diff_free);
}

static void
compare (GraftSideBySide *self)
{
  CompareJob comparing = {
    g_object_ref (self),
    graft_model_ref (graft_document_get_model (self->document)),
    graft_model_ref (graft_document_get_model (graft_workspace_get_document (self->workspace))),
  };

  graft_link_set_pairing (self->link, NULL);
  forget_differences (self);
  allow_walking (self->workspace, FALSE);
  set_status (self, _ ("Comparing the Models"));
  self->comparing = g_object_ref (
      graft_workspace_start_job (self->workspace, _ ("Comparing the Models"), compare_worker, compare_done,
                                 g_memdup2 (&comparing, sizeof comparing), compare_job_free));
}

/* Opening and closing */

typedef struct
{
  char *name;
  char *path;        /* nullable */
  GraftModel *given; /* in place of @path */
  GraftModel *other;
  GraftShapes *shapes;
} OpenJob;

static void
open_job_free (gpointer data)
{
  OpenJob *opening = data;

  g_free (opening->name);
  g_free (opening->path);
  g_clear_pointer (&opening->given, graft_model_unref);
  g_clear_pointer (&opening->other, graft_model_unref);
  g_clear_pointer (&opening->shapes, graft_shapes_unref);
  g_free (opening);
}

static void
let_go (GraftSideBySide *self)
{
  if (self->link != NULL)
    g_signal_handlers_disconnect_by_data (graft_workspace_get_document (self->workspace), self);
  if (self->link != NULL && graft_side_by_side_of (self->workspace) == self)
    g_object_set_data (G_OBJECT (self->workspace), WORKSPACE_KEY, NULL);
  g_clear_object (&self->link);
  g_clear_object (&self->canvas);
  forget_differences (self);
}

static void
close_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GtkWidget *bar = (GtkWidget *) graft_side_by_side_of (workspace);

  if (bar == NULL)
    return;
  gtk_widget_grab_focus (GTK_WIDGET (graft_workspace_get_canvas (workspace)));
  gtk_box_remove (GTK_BOX (gtk_widget_get_parent (bar)), bar);
  graft_workspace_set_companion (workspace, NULL);
  allow_walking (workspace, FALSE);
  if (is_marking (workspace))
    g_action_group_change_action_state (workspace, "colour-nodes", g_variant_new_string ("none"));
}

static void
show (GraftWorkspace *workspace, const OpenJob *opening)
{
  GraftSideBySide *self = g_object_new (GRAFT_TYPE_SIDE_BY_SIDE, NULL);

  close_action (NULL, NULL, workspace);
  self->workspace = workspace;
  self->document = graft_document_new (opening->other, opening->shapes, NULL);
  self->canvas = g_object_ref_sink (graft_canvas_new_companion (workspace, self->document));
  graft_set_accessible_name (GTK_WIDGET (self->canvas), _ ("Graph of the Other Model"));
  gtk_label_set_text (self->title, opening->name);
  self->link = graft_link_new (workspace, self->canvas, self->document);
  g_object_set_data (G_OBJECT (workspace), WORKSPACE_KEY, self);
  graft_workspace_add_widget (workspace, GRAFT_SLOT_NOTICES, GTK_WIDGET (self));
  graft_workspace_set_companion (workspace, GTK_WIDGET (self->canvas));
  g_signal_connect_object (graft_workspace_get_document (workspace), "model-changed", G_CALLBACK (compare),
                           self, G_CONNECT_SWAPPED);
  g_action_group_change_action_state (G_ACTION_GROUP (workspace), "colour-nodes",
                                      g_variant_new_string ("changes"));
  compare (self);
}

/* The model as opened may be the very one in the window, and a pairing needs two. */
static gboolean
open_worker (gpointer data, const GraftJob *job, GError **error)
{
  OpenJob *opening = data;

  opening->other = opening->path != NULL ? graft_model_load (opening->path, job, error)
                                         : graft_model_copy (opening->given);
  if (opening->other == NULL)
    return FALSE;
  graft_model_freeze (opening->other);
  opening->shapes = graft_infer (opening->other, NULL, job, error);
  return opening->shapes != NULL;
}

static void
open_done (const GraftWindowJob *window_job, gpointer opening, const GError *error)
{
  if (error != NULL)
    graft_workspace_show_error (window_job->workspace, _ ("Could Not Open the Other Model"), error);
  else
    show (window_job->workspace, opening);
}

/* One of @path and @model is %NULL. @name: (transfer full) */
static void
open_other (GraftWorkspace *workspace, const char *path, const GraftModel *model, char *name)
{
  OpenJob opening = { name, g_strdup (path), model != NULL ? graft_model_ref (model) : NULL };

  graft_workspace_start_job (workspace, _ ("Opening the Other Model"), open_worker, open_done,
                             g_memdup2 (&opening, sizeof opening), open_job_free);
}

static void
open_path (GraftWorkspace *workspace, const char *path, gpointer user_data)
{
  open_other (workspace, path, NULL, g_filename_display_basename (path));
}

static void
open_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_workspace_choose_file (workspace, _ ("Choose a Model to Show Beside This One"), NULL, "*.onnx",
                               open_path, NULL, NULL);
}

static void
open_compared_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  const GraftReference *reference = graft_runner_get_reference (graft_runner_of (workspace));

  if (reference != NULL && reference->model != NULL)
    open_other (workspace, NULL, reference->model,
                graft_runner_dup_reference_name (graft_runner_of (workspace)));
}

/* Walking */

static void
walk_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftSideBySide *self = graft_side_by_side_of (workspace);
  GraftDocument *document = graft_workspace_get_document (workspace);
  guint count = self->stops->len;
  const GraftDifferenceStop *stop;
  g_autofree char *text = NULL;

  if (g_str_has_prefix (g_action_get_name (G_ACTION (action)), "next"))
    self->position = self->position % count + 1;
  else
    self->position = self->position > 1 ? self->position - 1 : count;
  stop = &g_array_index (self->stops, GraftDifferenceStop, self->position - 1);
  set_status (self, text = g_strdup_printf (_ ("%u of %u: %s"), self->position, count, stop->message));
  if (stop->node != 0)
    graft_document_select_node (document, stop->node);
  else if (stop->value != 0)
    graft_document_select_value (document, stop->value);
  else
    graft_document_clear_selection (document);
  if (stop->node == 0 && stop->other != 0)
    graft_link_reveal_other (self->link, stop->other);
  else
    graft_document_reveal_selection (document);
}

void
graft_side_by_side_attach (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = {
    { "show-beside", open_action },         { "show-compared-beside", open_compared_action },
    { "close-beside", close_action },       { "next-difference", walk_action },
    { "previous-difference", walk_action },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  allow_walking (workspace, FALSE);
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Go to the next difference"), "F7",
                                "win.next-difference");
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Go to the previous difference"),
                                "<Shift>F7", "win.previous-difference");
}

static void
graft_side_by_side_unroot (GtkWidget *widget)
{
  let_go (GRAFT_SIDE_BY_SIDE (widget));
  GTK_WIDGET_CLASS (graft_side_by_side_parent_class)->unroot (widget);
}

static void
graft_side_by_side_dispose (GObject *object)
{
  gtk_widget_dispose_template (GTK_WIDGET (object), GRAFT_TYPE_SIDE_BY_SIDE);
  g_clear_object (&GRAFT_SIDE_BY_SIDE (object)->document);
  G_OBJECT_CLASS (graft_side_by_side_parent_class)->dispose (object);
}

static void
graft_side_by_side_class_init (GraftSideBySideClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_side_by_side_dispose;
  widget_class->unroot = graft_side_by_side_unroot;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/side-by-side.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftSideBySide, title);
  gtk_widget_class_bind_template_child (widget_class, GraftSideBySide, status);
}

static void
graft_side_by_side_init (GraftSideBySide *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
