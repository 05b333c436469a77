/* The page of an input, an output, an initializer or a value between two nodes. */
#include "app/document/scope.h"
#include "app/inspector/page.h"
#include "ops/schema/schema.h"

#define ELEMENTS_ON_PAGE 32

static char *
line_for_name (const GraftModel *model, const GraftFieldTarget *target, const char *text, GError **error)
{
  const GraftValue *value = graft_target_get_value (target, model, error);

  return value != NULL ? graft_line_rename (value, text) : NULL;
}

static char *
line_for_type (const GraftModel *model, const GraftFieldTarget *target, const char *text, GError **error)
{
  const GraftValue *value = graft_target_get_value (target, model, error);

  return value != NULL ? graft_line_for_value ("set-type", value, text, NULL) : NULL;
}

static void
add_declaration (GraftPage *page, const GraftEntry *entry)
{
  g_autofree char *dims = graft_line_dims_word (entry->type);
  GraftFieldTarget target = { entry->value->id };

  graft_form_add_field (
      page->form,
      &(GraftField){ _ ("Type"),
                     entry->type->dtype != GRAFT_DTYPE_UNKNOWN ? graft_dtype_name (entry->type->dtype) : "",
                     line_for_type, target, _ ("Not declared"), graft_get_dtype_choices () });
  graft_form_add_field (
      page->form, &(GraftField){ _ ("Shape"), dims, graft_page_line_for_shape, target, _ ("Not declared") });
}

static void
add_type_text (GraftPage *page, const char *label, const GraftInfo *info)
{
  g_autofree char *text = graft_info_to_string (info);

  graft_form_add_text (page->form, label, info->kind == GRAFT_KIND_UNKNOWN ? _ ("Unknown") : text);
}

/* @declaration: (nullable) */
static void
add_types (GraftPage *page, const GraftValue *value, const GraftEntry *declaration)
{
  const GraftInfo *inferred = graft_shapes_get (page->model_shapes, value);
  const GraftInfo *previewed = graft_shapes_get (page->shapes, value);
  const GraftEntry *stored = graft_value_find_entry (value, GRAFT_ROLE_VALUE_INFO);
  gboolean editable = declaration != NULL && declaration->type->kind <= GRAFT_KIND_TENSOR;

  if (editable)
    add_declaration (page, declaration);
  if (!editable || !graft_info_same_type (declaration->type, inferred))
    add_type_text (page, editable ? _ ("Inferred") : _ ("Type"), inferred);
  if (!graft_info_same_type (previewed, inferred))
    add_type_text (page, _ ("Preview"), previewed);
  if (stored != NULL && !graft_info_same_type (stored->type, inferred))
    add_type_text (page, _ ("In the File"), stored->type);
}

static void
add_contents (GraftPage *page, const GraftValue *value, const GraftWeight *constant)
{
  g_autofree char *elements =
      graft_format_elements (graft_shapes_get (page->shapes, value), ELEMENTS_ON_PAGE);

  graft_page_add_text_if_any (page, _ ("Values"), elements);
  if (constant == NULL)
    return;

  g_autofree char *size = g_format_size (graft_weight_get_byte_size (constant));

  graft_form_add_text (page->form, graft_weight_is_sparse (constant) ? _ ("Size, Sparse") : _ ("Size"), size);
  graft_page_add_text_if_any (page, _ ("Data File"), graft_weight_get_location (constant));
  graft_form_add_command (page->form, _ ("Edit Values…"), "win.edit-constant",
                          g_variant_new ("(uuu)", value->id, 0, 0));
}

static int
compare_uses (gconstpointer a, gconstpointer b)
{
  const GraftUse *first = a, *second = b;

  if (first->node != second->node)
    return first->node->id < second->node->id ? -1 : 1;
  return first->index < second->index ? -1 : 1;
}

static void
add_connections (GraftPage *page, const GraftValue *value)
{
  g_autoptr (GArray) uses = g_array_new (FALSE, FALSE, sizeof (GraftUse));

  graft_form_add_section (page->form, "producer", _ ("Written By"));
  if (value->producer != NULL)
    graft_page_add_node (page, NULL, value->producer);

  g_array_append_vals (uses, value->uses, value->n_uses);
  g_array_sort (uses, compare_uses);
  graft_form_add_section (page->form, "readers", _ ("Read By"));
  for (guint i = 0, n_rows = graft_form_limit (page->form, uses->len); i < n_rows; i++)
    {
      const GraftUse *use = &g_array_index (uses, GraftUse, i);
      const GraftSchema *schema = graft_schema_for_node (use->node);
      const GraftParamSchema *param = schema != NULL ? graft_schema_get_input (schema, use->index) : NULL;
      g_autofree char *label = param != NULL ? g_strdup_printf (_ ("as %s"), param->name)
                                             : g_strdup_printf (_ ("as input %u"), use->index);

      graft_page_add_node (page, label, use->node);
    }
}

void
graft_page_describe_value (GraftPage *page, const GraftValue *value)
{
  g_autoptr (GraftWeight) constant = graft_value_dup_constant (value);
  const GraftEntry *input = graft_value_find_entry (value, GRAFT_ROLE_INPUT);
  const GraftEntry *output = graft_value_find_entry (value, GRAFT_ROLE_OUTPUT);
  const GraftEntry *declaration = input != NULL ? input : output;

  page->title = g_strdup (graft_value_get_role_title (value));
  graft_form_add_section (page->form, "faults", NULL);
  if (!graft_value_is_defined (value))
    graft_form_add_note (page->form, _ ("No node, input or initializer defines this value."));

  graft_form_add_section (page->form, "value", NULL);
  graft_form_add_field (
      page->form, &(GraftField){ _ ("Name"), value->name, line_for_name, { value->id }, .is_name = TRUE });
  add_types (page, value, constant == NULL && value->graph->function == NULL ? declaration : NULL);
  add_contents (page, value, constant);
  graft_page_add_guests (page, NULL, value);
  add_connections (page, value);

  graft_form_add_section (page->form, "commands", NULL);
  graft_form_add_command (page->form, _ ("Insert a Node…"), "win.insert-node", NULL);
  if (output != NULL)
    graft_form_add_command (page->form, _ ("Remove from Outputs"), "win.remove-output", NULL);
  else
    graft_form_add_command (page->form, _ ("Add to Outputs"), "win.mark-output", NULL);
  if (input != NULL && !graft_value_is_used (value))
    {
      g_autofree char *line = graft_line_for_value ("remove-input", value, NULL);

      graft_form_add_command (page->form, _ ("Remove Input"), "inspector.apply",
                              g_variant_new_bytestring (line));
    }
}
