#include "app/preview/linking.h"

typedef struct _Side Side;

struct _Side
{
  GraftLink *link;
  Side *opposite;
  GraftCanvas *canvas;
  GraftDocument *document;
};

struct _GraftLink
{
  GObject parent_instance;

  Side own, other;
  const GraftPairing *pairing;
  const GraftModel *paired;          /* the version of the window's model that @pairing is of */
  GtkEventControllerMotion *pointer; /* over the other picture */
  Side *leader;
  gboolean is_selecting;
};

G_DEFINE_FINAL_TYPE (GraftLink, graft_link, G_TYPE_OBJECT)

static Side *
get_side (GraftLink *self, gpointer part)
{
  return part == self->own.canvas || part == self->own.document ? &self->own : &self->other;
}

/* Other handlers may move the selection before this one has heard of an edit. */
static gboolean
is_paired (GraftLink *self)
{
  return self->pairing != NULL && self->paired == graft_document_get_model (self->own.document);
}

static GraftId
find_twin (GraftId id, gpointer user_data)
{
  const Side *side = user_data;
  const GraftNode *node = graft_model_get_node (graft_document_get_model (side->document), id);
  const GraftNode *twin = node != NULL ? graft_pairing_get_node (side->link->pairing, node) : NULL;

  return twin != NULL ? twin->id : 0;
}

/* The view */

static void
align (GraftLink *self)
{
  if (is_paired (self))
    graft_canvas_align (self->leader->opposite->canvas, self->leader->canvas, find_twin, self->leader);
}

/* A new layout moves a picture too, so the other one leads only while the user is at it. */
static void
view_changed (GraftLink *self, GraftCanvas *canvas)
{
  gboolean is_at_other = gtk_event_controller_motion_contains_pointer (self->pointer)
                         || gtk_widget_has_focus (GTK_WIDGET (self->other.canvas));

  if (graft_canvas_is_settled (canvas)
      && (canvas == self->other.canvas ? is_at_other
                                       : !gtk_event_controller_motion_contains_pointer (self->pointer)))
    self->leader = get_side (self, canvas);
  if (canvas == self->leader->canvas)
    align (self);
}

static void
pointer_entered (GraftLink *self)
{
  self->leader = &self->other;
}

static void
pointer_left (GraftLink *self)
{
  self->leader = &self->own;
}

/* The selection */

static void
follow_graph (const Side *side)
{
  const GraftGraph *graph = graft_document_get_graph (side->document);
  const GraftModel *opposite = graft_document_get_model (side->opposite->document);
  const GraftGraph *twin = graph == graph->model->graph ? opposite->graph : NULL;

  for (const GraftNode *node = graph->first_node; node != NULL && twin == NULL; node = node->next)
    if (graft_pairing_get_node (side->link->pairing, node) != NULL)
      twin = graft_pairing_get_node (side->link->pairing, node)->graph;
  if (twin != NULL && twin != graft_document_get_graph (side->opposite->document))
    graft_document_show_graph (side->opposite->document, twin->id);
}

static void
follow_selection (GraftLink *self, GraftDocument *document)
{
  Side *side = get_side (self, document);
  const GraftValue *value = graft_document_get_selected_value (document);
  g_autoptr (GArray) twins = g_array_new (FALSE, FALSE, sizeof (GraftId));
  guint n_nodes;
  const GraftId *nodes = graft_document_get_selected_nodes (document, &n_nodes);

  if (self->is_selecting || !is_paired (self))
    return;
  self->is_selecting = TRUE;
  self->leader = side;
  follow_graph (side);
  for (guint i = 0; i < n_nodes; i++)
    {
      GraftId twin = find_twin (nodes[i], side);

      if (twin != 0)
        g_array_append_val (twins, twin);
    }
  if (value != NULL && (value = graft_pairing_get_value (self->pairing, value)) != NULL)
    graft_document_select_value (side->opposite->document, value->id);
  else if (twins->len > 0)
    graft_document_select_nodes (side->opposite->document, (const GraftId *) twins->data, twins->len);
  else
    graft_document_clear_selection (side->opposite->document);
  self->is_selecting = FALSE;
}

void
graft_link_reveal_other (GraftLink *self, GraftId node)
{
  graft_document_select_node (self->other.document, node);
  self->leader = &self->other;
  graft_document_reveal_selection (self->other.document);
}

void
graft_link_set_pairing (GraftLink *self, const GraftPairing *pairing)
{
  self->pairing = pairing;
  self->paired = graft_document_get_model (self->own.document);
  follow_selection (self, self->own.document);
  align (self);
}

static void
connect_side (GraftLink *self, const Side *side)
{
  g_signal_connect_object (side->canvas, "view-changed", G_CALLBACK (view_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (side->canvas, "layout-changed", G_CALLBACK (align), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (side->document, "selection-changed", G_CALLBACK (follow_selection), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (side->document, "graph-changed", G_CALLBACK (follow_selection), self,
                           G_CONNECT_SWAPPED);
}

GraftLink *
graft_link_new (GraftWorkspace *workspace, GraftCanvas *canvas, GraftDocument *document)
{
  GraftLink *self = g_object_new (GRAFT_TYPE_LINK, NULL);

  self->own = (Side){ self, &self->other, graft_workspace_get_canvas (workspace),
                      graft_workspace_get_document (workspace) };
  self->other = (Side){ self, &self->own, canvas, document };
  self->leader = &self->own;
  self->pointer = GTK_EVENT_CONTROLLER_MOTION (gtk_event_controller_motion_new ());
  gtk_widget_add_controller (GTK_WIDGET (canvas), GTK_EVENT_CONTROLLER (self->pointer));
  g_signal_connect_object (self->pointer, "enter", G_CALLBACK (pointer_entered), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->pointer, "leave", G_CALLBACK (pointer_left), self, G_CONNECT_SWAPPED);
  connect_side (self, &self->own);
  connect_side (self, &self->other);
  return self;
}

static void
graft_link_class_init (GraftLinkClass *klass)
{
}

static void
graft_link_init (GraftLink *self)
{
}
