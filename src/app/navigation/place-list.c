#include "app/navigation/place-list.h"

#include "app/canvas/canvas.h"
#include "app/document/text.h"
#include "app/navigation/place-row.h"
#include "app/navigation/row-count.h"

struct _GraftPlaceList
{
  AdwBin parent_instance;

  GraftDocument *document;
  GtkWidget *view;
  GtkSingleSelection *selection;
  GraftRowCount *rows;
  GArray *places;
  GHashTable *bound; /* the GtkListItems that show a row */
  gboolean with_names;
  gboolean muted;
};

G_DEFINE_FINAL_TYPE (GraftPlaceList, graft_place_list, ADW_TYPE_BIN)

void
graft_place_go (const GraftPlace *place, GraftWorkspace *workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);

  if (place->group != NULL)
    {
      graft_canvas_reveal_group (graft_workspace_get_canvas (workspace), place->group->key);
      return;
    }
  if (place->node != 0)
    graft_document_select_node (document, place->node);
  else
    graft_document_select_value (document, place->value);
  graft_document_reveal_selection (document);
}

guint
graft_place_list_count (GraftPlaceList *self)
{
  return self->places->len;
}

const GraftPlace *
graft_place_list_get (GraftPlaceList *self, guint position)
{
  return position < self->places->len ? &g_array_index (self->places, GraftPlace, position) : NULL;
}

static gboolean
is_same_place (const GraftPlace *a, const GraftPlace *b)
{
  if (a->group != NULL && b->group != NULL)
    return g_str_equal (a->group->key, b->group->key);
  return a->node == b->node && a->value == b->value;
}

guint
graft_place_list_find (GraftPlaceList *self, const GraftPlace *place)
{
  const GraftPlace *selected = graft_place_list_get (self, graft_place_list_get_selected (self));

  /* A value has two rows if it is both an input and an output. */
  if (selected != NULL && is_same_place (selected, place))
    return graft_place_list_get_selected (self);
  for (guint i = 0; i < self->places->len; i++)
    if (is_same_place (graft_place_list_get (self, i), place))
      return i;
  return GTK_INVALID_LIST_POSITION;
}

static void
show_item (GraftPlaceList *self, GtkListItem *item)
{
  const GraftPlace *place = graft_place_list_get (self, gtk_list_item_get_position (item));

  if (place != NULL)
    graft_place_row_show (gtk_list_item_get_child (item), place, self->document);
}

static void
show_bound_items (GraftPlaceList *self)
{
  g_autoptr (GList) items = g_hash_table_get_keys (self->bound);

  for (GList *item = items; item != NULL; item = item->next)
    show_item (self, item->data);
}

void
graft_place_list_set_places (GraftPlaceList *self, GArray *places)
{
  g_autoptr (GArray) old = self->places;
  const GraftPlace *before = (const GraftPlace *) old->data, *after = (const GraftPlace *) places->data;
  guint shorter = MIN (old->len, places->len);
  guint head = 0, tail = 0;

  while (head < shorter && is_same_place (&before[head], &after[head]))
    head++;
  while (head + tail < shorter
         && is_same_place (&before[old->len - 1 - tail], &after[places->len - 1 - tail]))
    tail++;

  guint selected = graft_place_list_get_selected (self);

  self->muted = TRUE;
  if (selected >= head && selected < old->len - tail)
    gtk_single_selection_set_selected (self->selection, GTK_INVALID_LIST_POSITION);
  self->places = places;
  graft_row_count_splice (self->rows, head, old->len - head - tail, places->len - head - tail);
  self->muted = FALSE;
  if (head + tail > 0)
    show_bound_items (self);
}

guint
graft_place_list_get_selected (GraftPlaceList *self)
{
  return gtk_single_selection_get_selected (self->selection);
}

void
graft_place_list_select (GraftPlaceList *self, guint position)
{
  if (position == graft_place_list_get_selected (self))
    return;
  self->muted = TRUE;
  gtk_single_selection_set_selected (self->selection, position);
  self->muted = FALSE;
  if (position != GTK_INVALID_LIST_POSITION)
    gtk_widget_activate_action (self->view, "list.scroll-to-item", "u", position);
}

void
graft_place_list_focus (GraftPlaceList *self)
{
  guint selected = graft_place_list_get_selected (self);
  g_autoptr (GList) items = g_hash_table_get_keys (self->bound);

  for (GList *item = items; item != NULL; item = item->next)
    if (gtk_list_item_get_position (item->data) == (selected != GTK_INVALID_LIST_POSITION ? selected : 0))
      gtk_widget_grab_focus (gtk_widget_get_parent (gtk_list_item_get_child (item->data)));
}

static void
on_selected (GraftPlaceList *self)
{
  if (!self->muted && graft_place_list_get_selected (self) != GTK_INVALID_LIST_POSITION)
    g_signal_emit_by_name (self, "chosen", graft_place_list_get_selected (self));
}

static void
on_activate (GraftPlaceList *self, guint position)
{
  g_signal_emit_by_name (self, "opened", position);
}

static void
on_pressed (GtkGestureClick *gesture, int n_presses, double x, double y, GraftPlaceList *self)
{
  GtkWidget *picked = gtk_widget_pick (self->view, x, y, GTK_PICK_DEFAULT);
  g_autoptr (GList) items = g_hash_table_get_keys (self->bound);

  for (GList *item = items; item != NULL; item = item->next)
    {
      guint position = gtk_list_item_get_position (item->data);

      if (picked == gtk_widget_get_first_child (gtk_list_item_get_child (item->data))
          && graft_place_list_get (self, position)->group != NULL)
        {
          gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);
          on_activate (self, position);
          return;
        }
    }
}

static void
on_setup (GraftPlaceList *self, GtkListItem *item)
{
  gtk_list_item_set_child (item, graft_place_row_new (self->with_names));
}

static void
on_bind (GraftPlaceList *self, GtkListItem *item)
{
  g_hash_table_add (self->bound, item);
  show_item (self, item);
}

static void
on_unbind (GraftPlaceList *self, GtkListItem *item)
{
  g_hash_table_remove (self->bound, item);
  graft_place_row_clear (gtk_list_item_get_child (item));
}

static void
graft_place_list_finalize (GObject *object)
{
  GraftPlaceList *self = GRAFT_PLACE_LIST (object);

  g_object_unref (self->document);
  g_array_unref (self->places);
  g_hash_table_unref (self->bound);
  G_OBJECT_CLASS (graft_place_list_parent_class)->finalize (object);
}

static void
graft_place_list_class_init (GraftPlaceListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = graft_place_list_finalize;
  g_signal_new ("chosen", GRAFT_TYPE_PLACE_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_UINT);
  g_signal_new ("opened", GRAFT_TYPE_PLACE_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_UINT);
}

static void
graft_place_list_init (GraftPlaceList *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkGesture *click = gtk_gesture_click_new ();

  self->places = g_array_new (FALSE, FALSE, sizeof (GraftPlace));
  self->bound = g_hash_table_new (NULL, NULL);
  self->rows = g_object_new (GRAFT_TYPE_ROW_COUNT, NULL);
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->rows));
  gtk_single_selection_set_autoselect (self->selection, FALSE);
  gtk_single_selection_set_can_unselect (self->selection, TRUE);
  g_signal_connect_object (self->selection, "notify::selected", G_CALLBACK (on_selected), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "setup", G_CALLBACK (on_setup), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "bind", G_CALLBACK (on_bind), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "unbind", G_CALLBACK (on_unbind), self, G_CONNECT_SWAPPED);

  self->view = gtk_list_view_new (GTK_SELECTION_MODEL (self->selection), factory);
  gtk_widget_add_css_class (self->view, "navigation-sidebar");
  gtk_widget_add_css_class (self->view, "places");
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_activate), self);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (click), GTK_PHASE_CAPTURE);
  g_signal_connect (click, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (self->view, GTK_EVENT_CONTROLLER (click));
  adw_bin_set_child (ADW_BIN (self),
                     g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "vexpand",
                                   TRUE, "child", self->view, NULL));
}

GraftPlaceList *
graft_place_list_new (GraftDocument *document, const char *title, gboolean with_names)
{
  GraftPlaceList *self = g_object_new (GRAFT_TYPE_PLACE_LIST, NULL);

  self->document = g_object_ref (document);
  self->with_names = with_names;
  graft_set_accessible_name (self->view, title);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (show_bound_items),
                           self, G_CONNECT_SWAPPED);
  return self;
}
