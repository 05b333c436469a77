#include "ops/schema/schema.h"

static const GraftParamSchema *
get_param (const GraftParamSchema *params, guint count, guint index)
{
  if (index < count)
    return &params[index];
  return count > 0 && params[count - 1].option == GRAFT_PARAM_VARIADIC ? &params[count - 1] : NULL;
}

const GraftParamSchema *
graft_schema_get_input (const GraftSchema *schema, guint index)
{
  return get_param (schema->inputs, schema->n_inputs, index);
}

const GraftParamSchema *
graft_schema_get_output (const GraftSchema *schema, guint index)
{
  return get_param (schema->outputs, schema->n_outputs, index);
}

const GraftAttrSchema *
graft_schema_find_attr (const GraftSchema *schema, const char *name)
{
  for (guint i = 0; i < schema->n_attrs; i++)
    if (g_str_equal (schema->attrs[i].name, name))
      return &schema->attrs[i];
  return NULL;
}

char *
graft_schema_dup_url (const GraftSchema *schema)
{
  g_autoptr (GString) domain = g_string_new (schema->domain);

  if (schema->extension)
    return NULL;
  if (g_str_equal (schema->domain, "com.microsoft"))
    return g_strconcat (
        "https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md#com.microsoft.",
        schema->name, NULL);
  g_string_replace (domain, ".", "", 0);
  return g_strdup_printf ("https://onnx.ai/onnx/operators/onnx_%s_%s.html", domain->str, schema->name);
}
