#include "app/navigation/row-count.h"

struct _GraftRowCount
{
  GObject parent_instance;
  guint count;
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return GRAFT_ROW_COUNT (model)->count;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < GRAFT_ROW_COUNT (model)->count ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *interface)
{
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (GraftRowCount, graft_row_count, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
graft_row_count_class_init (GraftRowCountClass *klass)
{
}

static void
graft_row_count_init (GraftRowCount *self)
{
}

void
graft_row_count_splice (GraftRowCount *self, guint position, guint n_removed, guint n_added)
{
  self->count += n_added - n_removed;
  if (n_removed > 0 || n_added > 0)
    g_list_model_items_changed (G_LIST_MODEL (self), position, n_removed, n_added);
}
