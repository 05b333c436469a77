#include "app/inspector/page.h"

#define ELEMENTS_IN_LINK 8
#define ELEMENT_BYTES_IN_LINK 40

const char *const *
graft_get_dtype_choices (void)
{
  static const char *names[GRAFT_N_DTYPES];

  for (int dtype = 1; dtype < GRAFT_N_DTYPES; dtype++)
    names[dtype - 1] = graft_dtype_name (dtype);
  return names;
}

GraftNode *
graft_target_get_node (const GraftFieldTarget *target, const GraftModel *model, GError **error)
{
  GraftNode *node = graft_model_get_node (model, target->id);

  if (node == NULL)
    graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("The node is no longer in the model."));
  return node;
}

GraftValue *
graft_target_get_value (const GraftFieldTarget *target, const GraftModel *model, GError **error)
{
  GraftValue *value = graft_model_get_value (model, target->id);

  if (value == NULL)
    graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("The value is no longer in the model."));
  return value;
}

char *
graft_page_line_for_shape (const GraftModel *model, const GraftFieldTarget *target, const char *text,
                           GError **error)
{
  const GraftValue *value = graft_target_get_value (target, model, error);

  if (value == NULL)
    return NULL;
  if (*text == '\0')
    {
      graft_fail (error, GRAFT_ERROR_SYNTAX,
                  _ ("Type sizes such as batch, 3, 224, 224, or [] for a scalar."));
      return NULL;
    }
  return graft_line_for_value ("set-shape", value, text, NULL);
}

GraftRow *
graft_page_add_value (GraftPage *page, const char *label, const GraftValue *value)
{
  const GraftInfo *info = graft_shapes_get (page->shapes, value);
  g_autofree char *type = graft_value_is_defined (value) ? graft_format_type (info, page->initials)
                                                         : g_strdup (_ ("Not defined"));
  g_autofree char *full = graft_info_to_string (info);
  g_autofree char *elements = graft_format_elements (info, ELEMENTS_IN_LINK);
  gboolean is_short = elements != NULL && graft_info_count (info).value <= ELEMENTS_IN_LINK
                      && strlen (elements) <= ELEMENT_BYTES_IN_LINK;
  g_autofree char *detail = g_strconcat (type, is_short ? " = " : NULL, elements, NULL);
  GraftRow *row = graft_form_add_row (page->form, GRAFT_ROW_LINK, label, label != NULL ? "" : value->name);

  graft_row_set_link (row, value->name, detail, "inspector.select-value", g_variant_new_uint32 (value->id));
  graft_row_set_full_text (row, strcmp (full, type) != 0 ? full : NULL);
  return row;
}

GraftRow *
graft_page_add_node (GraftPage *page, const char *label, const GraftNode *node)
{
  GraftRow *row = graft_form_add_row (page->form, GRAFT_ROW_LINK, label, node->name);

  graft_row_set_link (row, node->op_type, graft_node_get_label (node), "inspector.select-node",
                      g_variant_new_uint32 (node->id));
  return row;
}

void
graft_page_set_edit_button (GraftRow *row, const char *icon, const char *tooltip, char *line)
{
  graft_row_set_button (row, icon, tooltip, "inspector.apply", g_variant_new_bytestring (line));
  g_free (line);
}

void
graft_page_add_text_if_any (GraftPage *page, const char *label, const char *text)
{
  if (text != NULL && *text != '\0')
    graft_form_add_text (page->form, label, text);
}

void
graft_page_add_guests (GraftPage *page, const GraftNode *node, const GraftValue *value)
{
  for (guint i = 0; i < page->guests->len; i++)
    g_array_index (page->guests, GraftInspectorFunc, i) (page->workspace, page->form, node, value);
}

void
graft_page_add_values (GraftPage *page, const char *section, const char *title, const GPtrArray *values)
{
  graft_form_add_section (page->form, section, title);
  for (guint i = 0, n_rows = graft_form_limit (page->form, values->len); i < n_rows; i++)
    graft_page_add_value (page, NULL, values->pdata[i]);
}

void
graft_page_add_operators (GraftPage *page, const GArray *counts)
{
  graft_form_add_section (page->form, "operators", _ ("Operators"));

  guint n_rows = graft_form_limit (page->form, counts->len);

  for (guint i = 0; i < n_rows; i++)
    {
      const GraftOpCount *count = &g_array_index (counts, GraftOpCount, i);
      g_autofree char *name =
          g_strconcat (count->domain, *count->domain != '\0' ? "." : "", count->op_type, NULL);
      g_autofree char *number = graft_format_count (count->count);
      g_autofree char *valid_type = g_utf8_make_valid (count->op_type, -1);
      g_autofree char *query = g_strconcat ("op:", valid_type, NULL);
      GraftRow *row = graft_form_add_row (page->form, GRAFT_ROW_COUNT, NULL, name);

      graft_row_set_link (row, name, number, "win.search-for", g_variant_new_string (query));
      graft_row_set_count (row, count->count, g_array_index (counts, GraftOpCount, 0).count);
    }
}
