/* The graph on show as a tree of its groups and nodes, which is also a screen reader's way through it. */
#include "app/document/scope.h"
#include "app/navigation/parts.h"
#include "app/navigation/place-list.h"

#define GRAFT_TYPE_OUTLINE (graft_outline_get_type ())
G_DECLARE_FINAL_TYPE (GraftOutline, graft_outline, GRAFT, OUTLINE, AdwBin)

struct _GraftOutline
{
  AdwBin parent_instance;

  GraftWorkspace *workspace;
  GraftDocument *document;
  GraftPlaceList *list;
  GraftGroups *groups; /* nullable: what the rows point into */
  GHashTable *choices; /* the keys of groups that were opened or closed, to which */
  gboolean outdated;
  guint fill_source;
};

G_DEFINE_FINAL_TYPE (GraftOutline, graft_outline, ADW_TYPE_BIN)

static gboolean
is_expanded (GraftOutline *self, const GraftGroup *group)
{
  const GraftGroup *root = graft_groups_get (self->groups, 0);
  gpointer chosen;

  if (g_hash_table_lookup_extended (self->choices, group->key, NULL, &chosen))
    return GPOINTER_TO_INT (chosen);
  if (group->kind == GRAFT_GROUP_IDIOM)
    return FALSE;
  /* A closed group that holds most of the graph would hide more than it tidies. */
  return !graft_groups_is_large (self->groups) || group->n_boxes > root->n_boxes / 2;
}

static void
set_expanded (GraftOutline *self, const GraftGroup *group, gboolean expanded)
{
  g_hash_table_insert (self->choices, g_strdup (group->key), GINT_TO_POINTER (expanded));
}

static void
add_members (GraftOutline *self, const GraftGroup *group, GArray *places)
{
  const GraftModel *model = graft_document_get_model (self->document);
  const GraftId *order = graft_groups_get_order (self->groups);

  for (guint i = group->first; i < group->first + group->n_nodes;)
    {
      const GraftGroup *inner = graft_groups_of_node (self->groups, order[i]);

      if (inner == group)
        {
          if (graft_model_get_node (model, order[i]) != NULL
              && !graft_canvas_is_folded (graft_workspace_get_canvas (self->workspace), order[i]))
            g_array_append_val (places, ((GraftPlace){ .node = order[i], .depth = group->depth }));
          i++;
          continue;
        }
      while (inner->parent != group)
        inner = inner->parent;

      GraftPlace place = { .group = inner, .depth = group->depth, .expanded = is_expanded (self, inner) };

      g_array_append_val (places, place);
      if (place.expanded)
        add_members (self, inner, places);
      i += inner->n_nodes;
    }
}

static void
add_ports (const GraftGraph *graph, GraftRole role, GArray *places)
{
  for (guint i = 0; i < graft_graph_count (graph, role); i++)
    {
      const GraftValue *value = graft_graph_get_entry (graph, role, i)->value;

      if (role == GRAFT_ROLE_OUTPUT || graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) == NULL)
        g_array_append_val (places, ((GraftPlace){ .value = value->id }));
    }
}

static void
fill (GraftOutline *self)
{
  const GraftGraph *graph = graft_document_get_graph (self->document);
  GArray *places = g_array_new (FALSE, FALSE, sizeof (GraftPlace));

  add_ports (graph, GRAFT_ROLE_INPUT, places);
  add_members (self, graft_groups_get (self->groups, 0), places);
  add_ports (graph, GRAFT_ROLE_OUTPUT, places);
  graft_place_list_set_places (self->list, places);
}

static void
open_down_to (GraftOutline *self, const GraftGroup *group)
{
  gboolean opened = FALSE;

  for (; group != NULL && group->depth > 0; group = group->parent)
    if (!is_expanded (self, group))
      {
        set_expanded (self, group, TRUE);
        opened = TRUE;
      }
  if (opened)
    fill (self);
}

static GraftPlace
get_selected_place (GraftOutline *self)
{
  const GraftGroup *group = graft_canvas_get_selected_group (graft_workspace_get_canvas (self->workspace));
  const GraftNode *node = graft_document_get_selected_node (self->document);
  const GraftValue *value = graft_document_get_selected_value (self->document);

  if (group != NULL)
    return (GraftPlace){ .group = graft_groups_find (self->groups, group->key) };
  return (GraftPlace){ .node = node != NULL ? node->id : 0, .value = value != NULL ? value->id : 0 };
}

static void
show_selection (GraftOutline *self)
{
  GraftPlace place = get_selected_place (self);
  gboolean any = place.node != 0 || place.value != 0 || place.group != NULL;

  if (place.value == 0 && any)
    open_down_to (self, place.group != NULL ? place.group->parent
                                            : graft_groups_of_node (self->groups, place.node));
  graft_place_list_select (self->list,
                           any ? graft_place_list_find (self->list, &place) : GTK_INVALID_LIST_POSITION);
}

static gboolean
follow_canvas (gpointer data)
{
  GraftOutline *self = data;
  GraftGroups *groups = graft_canvas_get_groups (graft_workspace_get_canvas (self->workspace));

  self->fill_source = 0;
  /* With no picture there are no groups, and the old rows may no longer be true. */
  if (groups == NULL)
    {
      graft_place_list_set_places (self->list, g_array_new (FALSE, FALSE, sizeof (GraftPlace)));
      return G_SOURCE_REMOVE;
    }
  if (self->outdated)
    {
      G_GNUC_UNUSED g_autoptr (GraftGroups) previous = self->groups;

      self->groups = graft_groups_ref (groups);
      self->outdated = FALSE;
      fill (self);
    }
  show_selection (self);
  return G_SOURCE_REMOVE;
}

/* The picture is drawn first. */
static void
queue_update (GraftOutline *self)
{
  if (self->fill_source == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->fill_source = g_idle_add_full (G_PRIORITY_LOW, follow_canvas, self, NULL);
}

static void
on_layout_changed (GraftOutline *self)
{
  self->outdated = TRUE;
  queue_update (self);
}

static void
on_chosen (GraftOutline *self, guint position)
{
  graft_place_go (graft_place_list_get (self->list, position), self->workspace);
}

static void
toggle (GraftOutline *self, const GraftPlace *place)
{
  const GraftGroup *group = place->group;
  gboolean expanded = !place->expanded;
  const GraftNode *node = graft_document_get_selected_node (self->document);
  const GraftGroup *around = node != NULL ? graft_groups_of_node (self->groups, node->id) : NULL;

  set_expanded (self, group, expanded);
  fill (self);
  /* A selection that has just been hidden moves up to its group. */
  if (!expanded && (around != NULL || (around = get_selected_place (self).group) != NULL)
      && graft_group_contains (group, around))
    graft_place_go (&(GraftPlace){ .group = group }, self->workspace);
}

static void
on_opened (GraftOutline *self, guint position)
{
  const GraftPlace *place = graft_place_list_get (self->list, position);
  const GraftNode *node = graft_model_get_node (graft_document_get_model (self->document), place->node);
  const GraftGraph *inner = node != NULL ? graft_node_get_first_graph (node) : NULL;

  if (place->group != NULL)
    toggle (self, place);
  else if (inner != NULL)
    graft_document_show_graph (self->document, inner->id);
  else
    graft_place_go (place, self->workspace);
}

static void
go_to_parent (GraftOutline *self, guint position)
{
  guint depth = graft_place_list_get (self->list, position)->depth;

  while (position-- > 0)
    if (graft_place_list_get (self->list, position)->depth < depth)
      {
        graft_place_list_select (self->list, position);
        graft_place_list_focus (self->list);
        on_chosen (self, position);
        return;
      }
}

static gboolean
on_key (GraftOutline *self, guint key, guint code, GdkModifierType modifiers)
{
  guint position = graft_place_list_get_selected (self->list);
  const GraftPlace *place = graft_place_list_get (self->list, position);

  if (place == NULL || (key != GDK_KEY_Left && key != GDK_KEY_Right)
      || (modifiers & gtk_accelerator_get_default_mod_mask ()) != 0)
    return GDK_EVENT_PROPAGATE;
  if (place->group != NULL && place->expanded == (key == GDK_KEY_Left))
    toggle (self, place);
  else if (key == GDK_KEY_Left)
    go_to_parent (self, position);
  return GDK_EVENT_STOP;
}

static void
graft_outline_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (graft_outline_parent_class)->map (widget);
  queue_update (GRAFT_OUTLINE (widget));
}

static void
graft_outline_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&GRAFT_OUTLINE (widget)->fill_source, g_source_remove);
  GTK_WIDGET_CLASS (graft_outline_parent_class)->unmap (widget);
}

static void
graft_outline_finalize (GObject *object)
{
  GraftOutline *self = GRAFT_OUTLINE (object);

  g_clear_pointer (&self->groups, graft_groups_unref);
  g_hash_table_unref (self->choices);
  G_OBJECT_CLASS (graft_outline_parent_class)->finalize (object);
}

static void
graft_outline_class_init (GraftOutlineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = graft_outline_finalize;
  GTK_WIDGET_CLASS (klass)->map = graft_outline_map;
  GTK_WIDGET_CLASS (klass)->unmap = graft_outline_unmap;
}

static void
graft_outline_init (GraftOutline *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->outdated = TRUE;
  self->choices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}

GtkWidget *
graft_outline_new (GraftWorkspace *workspace)
{
  GraftOutline *self = g_object_new (GRAFT_TYPE_OUTLINE, NULL);
  GraftCanvas *canvas = graft_workspace_get_canvas (workspace);

  self->workspace = workspace;
  self->document = graft_workspace_get_document (workspace);
  self->list = graft_place_list_new (self->document, _ ("Graph Outline"), FALSE);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->list));
  g_signal_connect_swapped (self->list, "chosen", G_CALLBACK (on_chosen), self);
  g_signal_connect_swapped (self->list, "opened", G_CALLBACK (on_opened), self);
  g_signal_connect_object (canvas, "layout-changed", G_CALLBACK (on_layout_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (canvas, "group-selected", G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "selection-changed", G_CALLBACK (queue_update), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

void
graft_outline_focus (GtkWidget *outline)
{
  graft_place_list_focus (GRAFT_OUTLINE (outline)->list);
}
