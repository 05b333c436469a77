#include "app/navigation/place-row.h"

#include "app/canvas/canvas.h"
#include "app/document/scope.h"
#include "app/document/text.h"
#include "dim/print.h"
#include "layout/text.h"

#define INDENT 12
#define MAX_INDENTS 8
#define MARK_WIDTH 18
#define FAINT 0x9999

typedef struct
{
  const char *mark;
  const char *title;
  char *detail; /* after the title */
  char *name;   /* on the second line, and for screen readers */
  const GraftSchema *schema;
  gboolean is_node;
} Texts;

/* Unlike a label, it is not laid out to be measured, which counts in a list that keeps 200 rows ready. */
static GtkWidget *
new_line (GtkInscriptionOverflow overflow)
{
  return g_object_new (GTK_TYPE_INSCRIPTION, "hexpand", TRUE, "text-overflow", overflow, "min-chars", 1,
                       NULL);
}

GtkWidget *
graft_place_row_new (gboolean with_name)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *mark = g_object_new (GTK_TYPE_INSCRIPTION, "width-request", MARK_WIDTH, "min-chars", 1, NULL);
  GtkWidget *title = new_line (GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END);

  gtk_box_append (GTK_BOX (row), mark);
  if (with_name)
    {
      GtkWidget *lines = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
      GtkWidget *name = new_line (GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_START);

      gtk_widget_add_css_class (name, "detail");
      gtk_widget_set_valign (mark, GTK_ALIGN_START);
      gtk_box_append (GTK_BOX (lines), title);
      gtk_box_append (GTK_BOX (lines), name);
      title = lines;
    }
  gtk_box_append (GTK_BOX (row), title);
  return row;
}

static char *
dup_shape (GraftDocument *document, const GraftValue *value)
{
  if (value == NULL)
    return g_strdup ("");

  const GraftShapes *shapes = graft_document_get_shapes (document);
  const GraftInfo *info = graft_shapes_get (shapes, value);

  if (info->rank <= 0)
    return graft_info_to_string (info);

  g_autoptr (GHashTable) initials = graft_model_choose_initials (value->graph->model, shapes);
  GString *text = g_string_new (NULL);

  for (int axis = 0; axis < info->rank; axis++)
    {
      /* The outline is narrow, so in a long shape even a bare name gives way to its letter. */
      const char *symbol =
          value->producer != NULL && info->rank > 2 ? graft_dim_get_symbol (info->dims[axis]) : NULL;
      char letter = symbol != NULL ? GPOINTER_TO_INT (g_hash_table_lookup (initials, symbol)) : 0;
      g_autofree char *size = letter != 0 ? g_strndup (&letter, 1)
                                          : graft_dim_to_label (info->dims[axis], initials, info->rank > 1);

      g_string_append_printf (text, "%s%s", axis > 0 ? "×" : "", size);
    }
  return g_string_free (text, FALSE);
}

static char *
dup_located_name (const char *name, const GraftGraph *graph)
{
  if (graph == graph->model->graph)
    return g_strdup (name);

  g_autofree char *title = graft_dup_graph_title (graph);

  return g_strdup_printf ("%s › %s", title, name);
}

static Texts
describe_node (GraftDocument *document, const GraftNode *node)
{
  return (Texts){ "●",
                  node->op_type,
                  dup_shape (document, graft_node_get_output (node, 0)),
                  dup_located_name (graft_node_get_label (node), node->graph),
                  graft_schema_for_node (node),
                  TRUE };
}

static Texts
describe_value (GraftDocument *document, const GraftValue *value)
{
  return (Texts){ "○", value->name, dup_shape (document, value),
                  dup_located_name (graft_value_get_role_title (value), value->graph) };
}

static Texts
describe_group (const GraftGroup *group, gboolean expanded)
{
  g_autofree char *size = graft_format_node_count (group->n_nodes);

  return (Texts){ expanded ? "▾" : "▸", group->name,
                  group->kind == GRAFT_GROUP_SERIES && group->alike
                      ? g_strdup_printf ("×%u", group->n_repeats)
                      : g_steal_pointer (&size),
                  g_strdup (expanded ? _ ("Open group") : _ ("Closed group")) };
}

static void
show_mark (GtkInscription *mark, const Texts *texts)
{
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  if (texts->is_node)
    {
      GraftTitleColors colors = graft_theme_get_category (
          graft_canvas_get_theme (), texts->schema != NULL ? texts->schema->category : GRAFT_CATEGORY_OTHER);

      pango_attr_list_insert (attributes, pango_attr_foreground_new ((colors.border >> 16 & 0xff) * 0x101,
                                                                     (colors.border >> 8 & 0xff) * 0x101,
                                                                     (colors.border & 0xff) * 0x101));
    }
  gtk_inscription_set_text (mark, texts->mark);
  gtk_inscription_set_attributes (mark, attributes);
}

static void
show_title (GtkInscription *line, const Texts *texts, gboolean bold)
{
  g_autofree char *title = graft_display_name (texts->title);
  g_autofree char *detail = graft_display_name (texts->detail);
  g_autofree char *text = g_strconcat (title, "  ", detail, NULL);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  PangoAttribute *weight = pango_attr_weight_new (bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
  PangoAttribute *faint = pango_attr_foreground_alpha_new (FAINT);
  PangoAttribute *small = pango_attr_scale_new (0.9);

  weight->end_index = faint->start_index = small->start_index = strlen (title);
  pango_attr_list_insert (attributes, weight);
  pango_attr_list_insert (attributes, faint);
  pango_attr_list_insert (attributes, small);
  gtk_inscription_set_text (line, text);
  gtk_inscription_set_attributes (line, attributes);
}

void
graft_place_row_show (GtkWidget *row, const GraftPlace *place, GraftDocument *document)
{
  const GraftModel *model = graft_document_get_model (document);
  const GraftNode *node = place->node != 0 ? graft_model_get_node (model, place->node) : NULL;
  const GraftValue *value = place->value != 0 ? graft_model_get_value (model, place->value) : NULL;
  /* Just after an edit, a row may be of something that is gone. */
  Texts texts = node != NULL           ? describe_node (document, node)
                : value != NULL        ? describe_value (document, value)
                : place->group != NULL ? describe_group (place->group, place->expanded)
                                       : (Texts){ "", "", g_strdup (""), g_strdup ("") };
  g_autofree char *name = graft_display_name (texts.name);
  g_autofree char *spoken = g_strjoin (", ", texts.title, texts.name, texts.detail, NULL);
  GtkWidget *title = gtk_widget_get_last_child (row);

  if (GTK_IS_BOX (title))
    {
      gtk_inscription_set_text (GTK_INSCRIPTION (gtk_widget_get_last_child (title)), name);
      title = gtk_widget_get_first_child (title);
    }
  gtk_widget_set_margin_start (row, (int) MIN (place->depth, MAX_INDENTS) * INDENT);
  show_mark (GTK_INSCRIPTION (gtk_widget_get_first_child (row)), &texts);
  show_title (GTK_INSCRIPTION (title), &texts, place->group != NULL);
  /* The parent is the list item, which is what has the focus. */
  graft_set_accessible_name (gtk_widget_get_parent (row), spoken);
  g_free (texts.detail);
  g_free (texts.name);
}

void
graft_place_row_clear (GtkWidget *row)
{
  for (GtkWidget *part = gtk_widget_get_first_child (row); part != NULL;
       part = gtk_widget_get_next_sibling (part))
    if (GTK_IS_INSCRIPTION (part))
      gtk_inscription_set_attributes (GTK_INSCRIPTION (part), NULL);
    else
      graft_place_row_clear (part);
}
