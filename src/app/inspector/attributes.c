/* A node's attributes, in fields that fit its operator's schema. */
#include "app/inspector/glossary.h"
#include "app/inspector/page.h"
#include "ops/schema/schema.h"

static char *
line_to_unset (const GraftNode *node, const char *name)
{
  g_autofree char *word = graft_word_escape (name);

  return graft_line_for_node ("unset-attr", node, word, NULL);
}

static char *
line_for_attribute (const GraftModel *model, const GraftFieldTarget *target, const char *text, GError **error)
{
  const GraftNode *node = graft_target_get_node (target, model, error);

  if (node == NULL)
    return NULL;
  return *text == '\0' ? line_to_unset (node, target->name) : graft_line_set_attr (node, target->name, text);
}

static char *
line_for_new_attribute (const GraftModel *model, const GraftFieldTarget *target, const char *text,
                        GError **error)
{
  const GraftNode *node = graft_target_get_node (target, model, error);
  g_auto (GStrv) parts = g_strsplit (text, "=", 2);

  if (node == NULL)
    return NULL;
  if (g_strv_length (parts) < 2)
    {
      graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("Type a name and a value, such as axis=1."));
      return NULL;
    }
  return graft_line_set_attr (node, g_strstrip (parts[0]), g_strstrip (parts[1]));
}

static void
add_graphs (GraftPage *page, const GraftAttr *attr, const char *help)
{
  for (guint i = 0; i < attr->count; i++)
    {
      g_autofree char *detail = graft_format_node_count (attr->graphs[i]->n_nodes);
      GraftRow *row = graft_form_add_row (page->form, GRAFT_ROW_LINK, attr->name, "");

      graft_row_set_help (row, help);
      graft_row_set_link (row, _ ("Open Graph"), detail, "inspector.show-graph",
                          g_variant_new_uint32 (attr->graphs[i]->id));
    }
}

/* For what cannot be typed: large tensors and types. */
static GraftRow *
add_summary (GraftPage *page, const GraftAttr *attr)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean has_types = attr->type == GRAFT_ATTR_TYPE || attr->type == GRAFT_ATTR_TYPES;

  for (guint i = 0; i < attr->count && (has_types || graft_attr_has_weights (attr)); i++)
    {
      g_autofree char *type =
          graft_info_to_string (has_types ? attr->types[i] : graft_weight_get_info (attr->weights[i]));

      g_string_append_printf (text, i > 0 ? ", %s" : "%s", type);
    }
  return graft_form_add_text (page->form, attr->name, text->len > 0 ? text->str : _ ("No value"));
}

static const char *
get_placeholder (const GraftAttr *attr, const GraftAttrSchema *schema)
{
  if (attr != NULL)
    return _ ("Empty");
  if (schema->default_text != NULL)
    return schema->default_text;
  return schema->required ? _ ("Required") : _ ("Not set");
}

/* ONNX's schemas give these as plain integers. */
static gboolean
holds_element_type (const GraftAttrSchema *schema)
{
  static const char *const names[] = { "to", "dtype", "output_dtype", "output_datatype", NULL };

  return schema != NULL && schema->type == GRAFT_ATTR_INT && g_strv_contains (names, schema->name);
}

static char *
line_for_element_type (const GraftModel *model, const GraftFieldTarget *target, const char *text,
                       GError **error)
{
  g_autofree char *code = g_strdup_printf ("%d", graft_dtype_from_name (text));

  return line_for_attribute (model, target, code, error);
}

static void
offer_element_types (GraftField *field, const GraftAttr *attr)
{
  gboolean is_number = attr != NULL && attr->type == GRAFT_ATTR_INT && attr->count == 1;
  GraftDType dtype = is_number ? graft_dtype_from_code (attr->ints[0]) : GRAFT_DTYPE_UNKNOWN;
  gint64 code;

  if (attr != NULL && dtype == GRAFT_DTYPE_UNKNOWN)
    return;
  if (attr == NULL && g_ascii_string_to_signed (field->placeholder, 10, 1, GRAFT_N_DTYPES - 1, &code, NULL))
    field->placeholder = graft_dtype_name (graft_dtype_from_code (code));
  field->text = attr != NULL ? graft_dtype_name (dtype) : "";
  field->choices = graft_get_dtype_choices ();
  field->make_line = line_for_element_type;
}

/* Either of @attr and @schema may be %NULL. */
static void
add_attribute (GraftPage *page, const GraftNode *node, const GraftAttr *attr, const GraftAttrSchema *schema)
{
  const char *name = attr != NULL ? attr->name : schema->name;
  const char *help = schema != NULL ? graft_explain_attribute (node->op_type, name) : NULL;
  gboolean required = schema != NULL && schema->required;
  g_autofree char *text = attr != NULL ? graft_attr_to_text (attr) : g_strdup ("");

  if (attr != NULL && graft_attr_has_graphs (attr) && attr->count > 0)
    {
      add_graphs (page, attr, help);
      return;
    }

  GraftField field = { name,
                       text,
                       line_for_attribute,
                       { node->id, 0, name },
                       get_placeholder (attr, schema),
                       .choices =
                           schema != NULL && schema->type == GRAFT_ATTR_STRING ? schema->choices : NULL,
                       .required = required };
  if (holds_element_type (schema))
    offer_element_types (&field, attr);

  GraftRow *row = text != NULL ? graft_form_add_field (page->form, &field) : add_summary (page, attr);

  graft_row_set_help (row, help);
  /* Emptying an entry unsets it, but a list has no empty choice and an empty entry no emptier state. */
  if (attr != NULL && !required && (text == NULL || *text == '\0' || field.choices != NULL || schema == NULL))
    {
      g_autofree char *tooltip = g_strdup_printf (_ ("Unset %s"), name);

      graft_page_set_edit_button (row, "edit-clear-symbolic", tooltip, line_to_unset (node, name));
    }
}

void
graft_page_add_attributes (GraftPage *page, const GraftNode *node)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  /* A Constant's attributes are alternatives, of which only the one in use is of interest. */
  gboolean list_unset = !graft_node_is (node, "Constant") || node->n_attrs == 0;

  graft_form_add_section (page->form, "attributes", _ ("Attributes"));
  for (guint i = 0; schema != NULL && i < schema->n_attrs; i++)
    {
      const GraftAttr *attr = graft_node_find_attr (node, schema->attrs[i].name);

      if (attr != NULL || list_unset)
        add_attribute (page, node, attr, &schema->attrs[i]);
    }

  g_autoptr (GPtrArray) others = g_ptr_array_new ();

  for (guint i = 0; i < node->n_attrs; i++)
    if (schema == NULL || graft_schema_find_attr (schema, node->attrs[i].name) == NULL)
      g_ptr_array_add (others, &node->attrs[i]);
  for (guint i = 0, n_rows = graft_form_limit (page->form, others->len); i < n_rows; i++)
    add_attribute (page, node, others->pdata[i], NULL);
  if (schema == NULL)
    graft_form_add_field (page->form, &(GraftField){ _ ("Add"),
                                                     "",
                                                     line_for_new_attribute,
                                                     { node->id },
                                                     _ ("name=value"),
                                                     .spoken_name = _ ("New attribute") });
}
