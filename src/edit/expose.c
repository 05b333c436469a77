#include "edit/expose.h"

#include "edit/builder.h"

/* Before this opset both branches of an If must give one shape. */
#define UNEQUAL_BRANCHES_OPSET 11

static gboolean
refuse (const char *name, const GraftNode *owner, const char *cause, GError **error)
{
  return graft_fail (error, GRAFT_ERROR_REFUSED,
                     _ ("“%s” cannot be led out of “%s”: %s To see it, run the model and select it."), name,
                     graft_node_get_label (owner), cause);
}

static gboolean
has_steady_shape (const GraftInfo *type)
{
  for (int axis = 0; axis < type->rank; axis++)
    if (graft_dim_is_unknown (type->dims[axis]) || graft_dim_depends_on_data (type->dims[axis]))
      return FALSE;
  return TRUE;
}

/* Returns: (nullable): why a value of @type cannot become an output of @owner */
static const char *
find_obstacle (const GraftNode *owner, const GraftInfo *type, gboolean may_be_empty)
{
  gboolean is_branch = graft_node_is (owner, "If");

  if (!is_branch && !graft_node_is (owner, "Loop") && !graft_node_is (owner, "Scan"))
    return _ ("Only an If, a Loop or a Scan can be given another output.");
  if (type->kind != GRAFT_KIND_TENSOR || type->dtype == GRAFT_DTYPE_UNKNOWN || type->rank < 0)
    return _ ("It is not a tensor of known type and rank.");
  if (is_branch && graft_graph_get_opset (owner->graph, "") < UNEQUAL_BRANCHES_OPSET)
    return _ ("Before opset 11 the other branch would have to give a value of the same shape.");
  if (!is_branch && (may_be_empty || !has_steady_shape (type)))
    return _ ("Its shape may differ between iterations, so they cannot be stacked.");
  return NULL;
}

/* Appends @value to the outputs of @b's graph, under a name of its own. */
static gboolean
give (GraftBuilder *b, GraftValue *value, GError **error)
{
  GraftValue *alias = GRAFT_OP (b, "Identity", value);
  g_autoptr (GraftInfo) type = graft_build_declared_type (graft_builder_info (b, alias));

  graft_graph_add_entry (b->graph, GRAFT_ROLE_OUTPUT, alias, type);
  return graft_builder_done (b, error);
}

/* @type: what the other branch gives */
static gboolean
give_nothing (GraftBuilder *b, const GraftInfo *type, GError **error)
{
  gint64 shape[GRAFT_MAX_RANK] = { 0 };
  g_autoptr (GraftTensor) empty = NULL;

  for (int axis = 1; axis < type->rank; axis++)
    shape[axis] = graft_dim_is_int (type->dims[axis]) ? MAX (type->dims[axis].value, 0) : 0;
  empty = graft_tensor_new_zeros (type->dtype, MAX (type->rank, 1), shape, error);
  return empty != NULL && give (b, graft_add_tensor (b, empty), error);
}

/* @asked: the name of the innermost value, which @value carries on */
static gboolean
lead_out (GraftValue *value, const char *asked, gboolean may_be_empty, GError **error)
{
  GraftNode *owner = value->graph->owner;
  g_autoptr (GraftBuilder) b = graft_builder_new (value->graph->model, NULL);
  g_autoptr (GraftInfo) type = graft_info_ref (graft_builder_info (b, value));
  const char *obstacle = find_obstacle (owner, type, may_be_empty);
  gboolean is_branch = graft_node_is (owner, "If");

  if (obstacle != NULL)
    return refuse (asked, owner, obstacle, error);
  graft_builder_in (b, value->graph, NULL, value->name);
  if (!give (b, is_branch && type->rank == 0 ? graft_add_unsqueeze (b, value, 0) : value, error))
    return FALSE;
  for (guint i = 0; is_branch && i < owner->n_attrs; i++)
    if (owner->attrs[i].type == GRAFT_ATTR_GRAPH && owner->attrs[i].count == 1
        && owner->attrs[i].graphs[0] != value->graph)
      {
        graft_builder_in (b, owner->attrs[i].graphs[0], NULL, value->name);
        if (!give_nothing (b, type, error))
          return FALSE;
      }
  return graft_edit_extend_owner (owner, value->name)
         || refuse (asked, owner, _ ("Its outputs do not match those of its graphs."), error);
}

gboolean
graft_edit_expose (GraftValue *value, const char *name, GString *report, GError **error)
{
  const GraftFunction *function = graft_graph_get_function (value->graph);
  const char *asked = value->name;
  g_autoptr (GraftShapes) shapes = NULL;
  gboolean may_be_empty = FALSE, is_new = value->graph->owner != NULL;

  if (function != NULL)
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("“%s” is in the function “%s”, and has another value at each call. Simplify the model "
           "first, which puts the function’s nodes in place of its calls."),
        value->name, function->name);
  for (GraftNode *owner; (owner = value->graph->owner) != NULL; value = owner->outputs[owner->n_outputs - 1])
    {
      if (!lead_out (value, asked, may_be_empty, error))
        return FALSE;
      may_be_empty = graft_node_is (owner, "If");
      g_string_append_printf (report,
                              may_be_empty ? _ ("The output is empty when “%s” takes its other branch.\n")
                                           : _ ("The output has a first axis for the iterations of “%s”.\n"),
                              graft_node_get_label (owner));
    }
  if (is_new && name != NULL && !graft_edit_rename_value (value, name, error))
    return FALSE;
  shapes = graft_infer (value->graph->model, NULL, NULL, NULL);
  return graft_edit_add_output (value->graph, value, name, shapes, error);
}
