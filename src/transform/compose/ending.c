#include "transform/compose/ending.h"

#include "edit/interface.h"

gboolean
graft_ending_check_output (const GraftRewrite *rewrite, const GraftValue *value, GError **error)
{
  if (graft_edit_require_entry (rewrite->model->graph, GRAFT_ROLE_OUTPUT, value, error) == NULL)
    return FALSE;
  if (value->producer == NULL || !graft_dtype_is_float (graft_shapes_get (rewrite->shapes, value)->dtype)
      || graft_shapes_get (rewrite->shapes, value)->kind != GRAFT_KIND_TENSOR)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is not a tensor of floats that a node computes."),
                       value->name);
  return TRUE;
}

guint
graft_ending_get_position (const GraftValue *value)
{
  guint position = 0;

  g_ptr_array_find (value->graph->entries[GRAFT_ROLE_OUTPUT],
                    graft_value_find_entry (value, GRAFT_ROLE_OUTPUT), &position);
  return position;
}

GraftValue *
graft_ending_begin (GraftBuilder *b, GraftValue *value)
{
  g_autofree char *wish = g_strconcat (value->name, "_raw", NULL);
  g_autofree char *name = graft_model_dup_unique_value_name (b->model, wish);
  GraftDType dtype = graft_builder_info (b, value)->dtype;

  graft_builder_in (b, b->model->graph, NULL, "postprocess");
  graft_build_remove_entries (value, GRAFT_ROLE_OUTPUT);
  graft_value_set_name (value, name);
  return dtype == GRAFT_DTYPE_FLOAT64 ? value : graft_add_cast (b, value, GRAFT_DTYPE_FLOAT32);
}

GraftValue *
graft_ending_add_output (GraftBuilder *b, GraftValue *result, const char *wish, guint position)
{
  g_autofree char *name = graft_model_dup_unique_value_name (b->model, wish);
  g_autoptr (GraftInfo) type = graft_build_declared_type (graft_builder_info (b, result));

  graft_value_set_name (result, name);
  graft_entry_move (graft_graph_add_entry (result->graph, GRAFT_ROLE_OUTPUT, result, type), position);
  return result;
}
