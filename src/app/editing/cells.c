#include "app/editing/cells.h"

#include "app/document/text.h"
#include "dim/info.h"
#include "tensor/convert.h"
#include "tensor/literal.h"

#define MAX_CELLS 256
/* An entry cuts its text off at 64 KiB, and is slow long before. */
#define MAX_STRING_BYTES 16000
#define MAX_COLUMNS 8
#define WRAPPED_COLUMNS 4

struct _GraftCells
{
  GtkBox parent_instance;

  GtkEditable *list;
  GtkGrid *table;

  GraftTensor *given;
  GraftTensor *tensor; /* the last that parsed */
  GError *error;
  GPtrArray *cells;
  gboolean filling;
};

G_DEFINE_FINAL_TYPE (GraftCells, graft_cells, GTK_TYPE_BOX)

static guint changed_signal;

static void
fill_list (GraftCells *self)
{
  g_autofree char *literal = graft_tensor_to_literal (self->tensor);
  g_autoptr (GString) text = g_string_new (strchr (literal, '=') + 1);

  if (self->tensor->dtype != GRAFT_DTYPE_STRING)
    g_string_replace (text, ",", ", ", 0);
  self->filling = TRUE;
  gtk_editable_set_text (self->list, text->str);
  self->filling = FALSE;
}

static void
take_tensor (GraftCells *self, GraftTensor *tensor)
{
  g_clear_pointer (&self->tensor, graft_tensor_unref);
  self->tensor = tensor;
}

static void
on_cell_changed (GraftCells *self)
{
  g_autoptr (GraftTensor) tensor =
      graft_tensor_new_zeros (self->tensor->dtype, self->tensor->rank, self->tensor->shape, NULL);

  g_clear_error (&self->error);
  for (guint i = 0; i < self->cells->len; i++)
    if (graft_tensor_parse_typed_element (tensor, i, gtk_editable_get_text (self->cells->pdata[i]),
                                          self->error == NULL ? &self->error : NULL))
      gtk_widget_remove_css_class (self->cells->pdata[i], "error");
    else
      gtk_widget_add_css_class (self->cells->pdata[i], "error");

  if (self->error == NULL)
    {
      take_tensor (self, g_steal_pointer (&tensor));
      fill_list (self);
    }
  g_signal_emit (self, changed_signal, 0);
}

static char *
dup_position (const GraftTensor *tensor, gint64 index)
{
  gint64 position[GRAFT_MAX_RANK] = { 0 };

  for (int axis = tensor->rank - 1; axis >= 0; axis--)
    {
      position[axis] = index % tensor->shape[axis];
      index /= tensor->shape[axis];
    }
  return graft_shape_to_string (tensor->rank, position);
}

static void
add_cell (GraftCells *self, gint64 index, int column, int row)
{
  g_autoptr (GString) element = g_string_new (NULL);
  g_autofree char *position = dup_position (self->tensor, index);
  g_autofree char *name = g_strdup_printf (_ ("Element %s"), position);
  GtkWidget *cell;

  graft_tensor_append_element (self->tensor, index, element);
  cell = g_object_new (GTK_TYPE_ENTRY, "text", element->str, "xalign", 1.0F, "width-chars",
                       (int) CLAMP (element->len, 4, 13), "max-width-chars", 13, "activates-default", TRUE,
                       NULL);
  graft_set_accessible_name (cell, name);
  g_signal_connect_object (cell, "changed", G_CALLBACK (on_cell_changed), self, G_CONNECT_SWAPPED);
  g_ptr_array_add (self->cells, cell);
  gtk_grid_attach (self->table, cell, column + 1, row, 1, 1);

  if (column == 0)
    {
      GtkWidget *label =
          g_object_new (GTK_TYPE_LABEL, "label", position, "xalign", 1.0F, "margin-end", 6, NULL);

      gtk_widget_add_css_class (label, "detail");
      gtk_grid_attach (self->table, label, 0, row, 1, 1);
    }
}

static void
fill_table (GraftCells *self)
{
  const GraftTensor *tensor = self->tensor;
  gint64 length = tensor->rank > 0 ? tensor->shape[tensor->rank - 1] : 1;
  int columns = length <= MAX_COLUMNS ? length : WRAPPED_COLUMNS, row = -1;
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (self->table))) != NULL)
    gtk_grid_remove (self->table, child);
  g_ptr_array_set_size (self->cells, 0);

  for (gint64 i = 0; tensor->count <= MAX_CELLS && i < tensor->count; i++)
    {
      int column = i % length % columns;

      row += column == 0;
      add_cell (self, i, column, row);
    }
}

static gint64
count_items (GraftDType dtype, const char *text)
{
  g_auto (GStrv) items = dtype != GRAFT_DTYPE_STRING ? graft_split_list (text, NULL) : NULL;
  gint64 count = *text != '\0';

  if (items != NULL)
    return g_strv_length (items);
  for (; *text != '\0'; text += 1 + (text[0] == '\\' && text[1] != '\0'))
    count += *text == ',';
  return count;
}

/* A list may grow or shrink as it is typed, while more axes keep their sizes. */
static void
on_list_changed (GraftCells *self)
{
  const GraftTensor *given = self->given;
  const char *text = gtk_editable_get_text (self->list);
  g_autofree char *shape = NULL;
  g_autofree char *literal = NULL;
  GraftTensor *tensor;
  gint64 count;

  if (self->filling)
    return;

  count = count_items (given->dtype, text);
  if (given->rank > 1 || count == given->count)
    shape = graft_shape_to_string (given->rank, given->shape);
  else
    shape = graft_shape_to_string (1, &count);
  literal = g_strdup_printf ("%s%s=%s", graft_dtype_name (given->dtype), shape, text);

  g_clear_error (&self->error);
  tensor = graft_tensor_parse (literal, &self->error);
  if (tensor != NULL)
    {
      take_tensor (self, tensor);
      fill_table (self);
    }
  g_signal_emit (self, changed_signal, 0);
}

const char *
graft_cells_find_obstacle (const GraftTensor *tensor)
{
  char *const *strings =
      tensor->dtype == GRAFT_DTYPE_STRING && tensor->count <= MAX_CELLS ? tensor->data : NULL;
  gsize size = 0;

  for (gint64 i = 0; strings != NULL && i < tensor->count; i++)
    {
      if (!g_utf8_validate (strings[i], -1, NULL))
        return _ ("This tensor holds bytes that are not text. Change it with the tools below, or export it "
                  "and import it again.");
      size += strlen (strings[i]);
    }
  if (tensor->count > MAX_CELLS || size > MAX_STRING_BYTES)
    return _ ("This tensor is too large to type in. Change it with the tools below, or export it and import "
              "it again.");
  return NULL;
}

void
graft_cells_set_tensor (GraftCells *self, const GraftTensor *tensor)
{
  take_tensor (self, graft_tensor_ref (tensor));
  g_clear_pointer (&self->given, graft_tensor_unref);
  self->given = graft_tensor_ref (tensor);
  g_clear_error (&self->error);
  fill_list (self);
  fill_table (self);
}

GraftTensor *
graft_cells_get_tensor (GraftCells *self, GError **error)
{
  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error == NULL ? self->tensor : NULL;
}

void
graft_cells_focus_list (GraftCells *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->list));

  /* A short list is typed anew, while a long one is read from its start. */
  if (self->tensor->count > MAX_COLUMNS)
    gtk_editable_set_position (self->list, 0);
}

static void
graft_cells_finalize (GObject *object)
{
  GraftCells *self = GRAFT_CELLS (object);

  take_tensor (self, NULL);
  g_clear_pointer (&self->given, graft_tensor_unref);
  g_clear_error (&self->error);
  g_ptr_array_unref (self->cells);
  G_OBJECT_CLASS (graft_cells_parent_class)->finalize (object);
}

static void
graft_cells_class_init (GraftCellsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = graft_cells_finalize;
  changed_signal =
      g_signal_new ("changed", GRAFT_TYPE_CELLS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/cells.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftCells, list);
  gtk_widget_class_bind_template_child (widget_class, GraftCells, table);
  gtk_widget_class_bind_template_callback (widget_class, on_list_changed);
}

static void
graft_cells_init (GraftCells *self)
{
  self->cells = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}
