/* Keeps the shapes that a model declares in step with the inferred ones. */
#include "edit/build.h"

GraftDim
graft_build_declared_dim (GraftDim dim)
{
  g_autofree char *text = NULL;

  /* A symbol for a size that depends on data is Graft's own invention. */
  if (graft_dim_depends_on_data (dim))
    return graft_dim_unknown ();
  if (graft_dim_is_int (dim) || graft_dim_is_unknown (dim) || graft_dim_get_symbol (dim) != NULL)
    return dim;

  text = graft_dim_to_string (dim);
  return graft_dim_symbol (text);
}

GraftInfo *
graft_build_declared_type (const GraftInfo *info)
{
  GraftInfo *declared;

  if (info->kind != GRAFT_KIND_TENSOR)
    {
      g_autoptr (GraftInfo) item = NULL;

      if (info->item == NULL)
        return graft_info_dup_type (info);

      item = graft_build_declared_type (info->item);
      declared = graft_info_new_container (info->kind, item, NULL);
      declared->dtype = info->dtype;
      return declared;
    }

  declared = graft_info_new (info->dtype, info->rank, NULL);
  for (int axis = 0; axis < info->rank; axis++)
    declared->dims[axis] = graft_build_declared_dim (info->dims[axis]);
  return declared;
}

/* Whether a file can state @info, which needs an element type at the least. */
static gboolean
is_declarable (const GraftInfo *info)
{
  if (info->kind == GRAFT_KIND_TENSOR)
    return info->dtype != GRAFT_DTYPE_UNKNOWN;
  return info->item != NULL && is_declarable (info->item);
}

static gboolean
is_vague (GraftDim dim)
{
  return graft_dim_is_unknown (dim) || graft_dim_depends_on_data (dim);
}

static gboolean
is_main_output (const GraftEntry *entry)
{
  return entry->role == GRAFT_ROLE_OUTPUT && entry->graph == entry->graph->model->graph;
}

static GraftInfo *
follow_tensor (const GraftEntry *entry, const GraftInfo *before, const GraftInfo *after)
{
  const GraftInfo *declared = entry->type;
  GraftInfo *type;

  /* The model's outputs must state a rank; elsewhere an open one may be deliberate. */
  if (declared->rank < 0 && !is_main_output (entry))
    return graft_info_new (after->dtype, -1, NULL);
  if (after->rank < 0 && before->rank < 0)
    return graft_info_new (after->dtype, declared->rank, declared->dims);
  if (after->rank < 0)
    return graft_info_new (after->dtype, is_main_output (entry) ? declared->rank : -1, NULL);

  type = graft_build_declared_type (after);
  if (declared->rank != after->rank || before->rank != after->rank)
    return type;

  for (int axis = 0; axis < after->rank; axis++)
    if (graft_dim_same (before->dims[axis], after->dims[axis])
        || (is_vague (before->dims[axis]) && is_vague (after->dims[axis])))
      type->dims[axis] = declared->dims[axis];
  return type;
}

static void
follow_entry (GraftEntry *entry, const GraftShapes *shapes_before, const GraftShapes *shapes_after)
{
  const GraftInfo *before = graft_shapes_get (shapes_before, entry->value);
  const GraftInfo *after = graft_shapes_get (shapes_after, entry->value);
  g_autoptr (GraftInfo) type = NULL;

  /* Past a fault nothing is known, and the declaration waits for the edit that mends it. */
  if (!is_declarable (after) || graft_info_same_type (before, after))
    return;
  if (entry->type->kind == GRAFT_KIND_UNKNOWN && entry->role != GRAFT_ROLE_OUTPUT)
    return;

  if (after->kind == GRAFT_KIND_TENSOR)
    type = follow_tensor (entry, before, after);
  else
    type = graft_build_declared_type (after);
  graft_entry_set_type (entry, type);
}

static void
follow_entries (GraftGraph *graph, GraftRole role, const GraftShapes *before, const GraftShapes *after)
{
  for (guint i = 0; i < graft_graph_count (graph, role); i++)
    follow_entry (graft_graph_get_entry (graph, role, i), before, after);
}

void
graft_build_follow_shapes (GraftModel *model, const GraftShapes *before, const GraftShapes *after)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    {
      GraftGraph *graph = graphs->pdata[i];

      follow_entries (graph, GRAFT_ROLE_VALUE_INFO, before, after);
      if (graph->function == NULL)
        follow_entries (graph, GRAFT_ROLE_OUTPUT, before, after);
      if (graph->owner != NULL)
        follow_entries (graph, GRAFT_ROLE_INPUT, before, after);
    }
}

gboolean
graft_build_inputs_have_symbol (const GraftModel *model, const char *name)
{
  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_INPUT); i++)
    {
      const GraftInfo *type = graft_graph_get_entry (model->graph, GRAFT_ROLE_INPUT, i)->type;

      for (int axis = 0; axis < type->rank; axis++)
        if (graft_dim_has_symbol (type->dims[axis], name))
          return TRUE;
    }
  return FALSE;
}

/* The name of a size of the model's output is part of its interface, unless it contradicts the inputs. */
static gboolean
keeps_declared_dim (const GraftEntry *entry, GraftDim declared, GraftDim inferred)
{
  const char *symbol = graft_dim_get_symbol (declared);

  if (is_vague (inferred))
    return TRUE;
  return is_main_output (entry) && !graft_dim_is_int (inferred) && symbol != NULL
         && !graft_build_inputs_have_symbol (entry->graph->model, symbol);
}

static void
refine_entry (GraftEntry *entry, const GraftInfo *inferred)
{
  const GraftInfo *declared = entry->type;
  g_autoptr (GraftInfo) type = NULL;

  if (inferred->kind == GRAFT_KIND_TENSOR && inferred->rank < 0)
    type = graft_info_new (inferred->dtype, declared->rank, declared->dims);
  else
    type = graft_build_declared_type (inferred);

  if (declared->rank == inferred->rank)
    for (int axis = 0; axis < inferred->rank; axis++)
      if (keeps_declared_dim (entry, declared->dims[axis], inferred->dims[axis]))
        type->dims[axis] = declared->dims[axis];
  graft_entry_set_type (entry, type);
}

static void
store_value (GraftValue *value, const GraftShapes *shapes)
{
  const GraftInfo *inferred = graft_shapes_get (shapes, value);

  if (!is_declarable (inferred))
    return;

  if (value->entries == NULL)
    graft_graph_add_entry (value->graph, GRAFT_ROLE_VALUE_INFO, value, NULL);
  for (GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    if (entry->role == GRAFT_ROLE_OUTPUT || entry->role == GRAFT_ROLE_VALUE_INFO)
      refine_entry (entry, inferred);
}

/* A function's shapes depend on its caller, so none are stored in it. */
static void
store_graph (GraftGraph *graph, const GraftShapes *shapes)
{
  GRAFT_FOR_EACH_NODE (node, graph)
    {
      for (guint i = 0; i < node->n_outputs; i++)
        if (node->outputs[i] != NULL)
          store_value (node->outputs[i], shapes);
      for (guint i = 0; i < node->n_attrs; i++)
        for (guint j = 0; graft_attr_has_graphs (&node->attrs[i]) && j < node->attrs[i].count; j++)
          store_graph (node->attrs[i].graphs[j], shapes);
    }
}

void
graft_build_store_shapes (GraftModel *model, const GraftShapes *shapes)
{
  store_graph (model->graph, shapes);
}
