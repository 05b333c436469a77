#include "edit/extract.h"

#include "edit/interface.h"

typedef struct
{
  GraftGraph *graph;
  const GraftShapes *shapes;
  GHashTable *kept;  /* the nodes and values of the part */
  GPtrArray *inputs; /* values, those asked for first */
  GPtrArray *constants;
} Part;

static void
collect_part (Part *part, const GPtrArray *to)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  g_ptr_array_extend (pending, (GPtrArray *) to, NULL, NULL);
  for (guint i = 0; i < pending->len; i++)
    {
      GraftValue *value = pending->pdata[i];

      if (!g_hash_table_add (part->kept, value))
        continue;

      if (value->producer != NULL && value->graph == part->graph)
        {
          if (g_hash_table_add (part->kept, value->producer))
            graft_node_collect_reads (value->producer, pending);
        }
      else
        g_ptr_array_add (graft_value_is_stored (value) ? part->constants : part->inputs, value);
    }
}

static gboolean
check_movable (const GraftNode *node, GError **error)
{
  for (guint i = 0; i < node->n_attrs; i++)
    {
      const GraftAttr *attr = &node->attrs[i];

      if (attr->reference != NULL)
        return graft_fail (
            error, GRAFT_ERROR_REFUSED,
            _ ("“%s” takes its attribute “%s” from the function's caller. Give it a value of its "
               "own first."),
            graft_node_get_label (node), attr->name);

      for (guint j = 0; graft_attr_has_graphs (attr) && j < attr->count; j++)
        GRAFT_FOR_EACH_NODE (inner, attr->graphs[j])
          if (!check_movable (inner, error))
            return FALSE;
    }
  return TRUE;
}

/* Returns: (transfer full) (nullable): the type to declare for each of @values */
static GPtrArray *
list_types (const Part *part, const GPtrArray *values, GError **error)
{
  g_autoptr (GPtrArray) types = graft_info_array_new ();

  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i];
      const GraftInfo *type = graft_shapes_get (part->shapes, value);

      if (type->kind == GRAFT_KIND_UNKNOWN || (type->kind == GRAFT_KIND_TENSOR && type->rank < 0))
        type = graft_edit_get_type (value, part->shapes);
      if (type->kind == GRAFT_KIND_UNKNOWN || (type->kind == GRAFT_KIND_TENSOR && type->dtype == 0))
        {
          graft_fail (error, GRAFT_ERROR_REFUSED,
                      _ ("The type of “%s” is not known, and an input or output needs one. Declare its type "
                         "and shape first."),
                      value->name);
          return NULL;
        }
      g_ptr_array_add (types, graft_build_declared_type (type));
    }
  return g_steal_pointer (&types);
}

/* Returns: a value of the main graph that nothing gives, read by all that read @value */
static GraftValue *
cut_loose (const Part *part, GraftValue *value)
{
  GraftGraph *main_graph = part->graph->model->graph;
  GraftNode *producer = value->producer;
  guint index = value->producer_index;

  if (producer != NULL && g_hash_table_contains (part->kept, producer))
    graft_node_set_output (producer, index, graft_build_value (producer->graph, value->name));
  else if (producer != NULL)
    graft_node_set_output (producer, index, NULL);

  if (value->graph != main_graph)
    {
      GraftValue *stand_in = graft_graph_add_value (main_graph, value->name);
      GraftEntry *entry;

      graft_value_replace_uses (value, stand_in);
      while ((entry = graft_value_find_entry (value, GRAFT_ROLE_OUTPUT)) != NULL)
        graft_entry_set_value (entry, stand_in);
      return stand_in;
    }

  graft_build_remove_entries (value, GRAFT_ROLE_INITIALIZER);
  graft_build_remove_entries (value, GRAFT_ROLE_VALUE_INFO);
  return value;
}

/* Entries that stay are reused, since they may carry more than a name and a type. */
static void
set_entries (GraftGraph *graph, GraftRole role, const GPtrArray *values, const GPtrArray *types)
{
  for (guint i = 0; i < values->len; i++)
    {
      GraftEntry *entry = ((GraftValue *) values->pdata[i])->entries;

      while (entry != NULL && (entry->role != role || entry->graph != graph))
        entry = entry->next_of_value;
      if (entry == NULL)
        entry = graft_graph_add_entry (graph, role, values->pdata[i], types->pdata[i]);
      graft_entry_move (entry, i);
    }

  for (guint i = graft_graph_count (graph, role); i > values->len; i--)
    {
      GraftEntry *entry = graft_graph_get_entry (graph, role, i - 1);

      if (role == GRAFT_ROLE_OUTPUT || graft_value_find_entry (entry->value, GRAFT_ROLE_INITIALIZER) == NULL)
        graft_entry_remove (entry);
    }
}

static void
lift_to_main_graph (const Part *part)
{
  GraftGraph *main_graph = part->graph->model->graph;
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (part->graph, NULL);

  for (guint i = 0; i < part->constants->len; i++)
    {
      GraftValue *value = part->constants->pdata[i];
      g_autoptr (GraftWeight) weight = graft_value_dup_constant (value);

      if (value->graph != main_graph)
        graft_build_define_constant (cut_loose (part, value), weight);
    }

  for (guint i = 0; i < nodes->len; i++)
    if (g_hash_table_contains (part->kept, nodes->pdata[i]))
      graft_node_move (nodes->pdata[i], main_graph, NULL);
}

static void
import_function_opsets (GraftGraph *graph)
{
  const GraftFunction *function = graft_graph_get_function (graph);

  for (guint i = 0; function != NULL && i < function->opsets->len; i++)
    {
      const GraftOpset *opset = &g_array_index (function->opsets, GraftOpset, i);

      graft_model_set_opset (graph->model, opset->domain, opset->version);
    }
}

/* Ids follow the file, so this keeps the model's inputs in their order. */
static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return (int) (*(GraftValue *const *) a)->id - (int) (*(GraftValue *const *) b)->id;
}

static gboolean
check_ends (const GraftGraph *graph, const GPtrArray *from, const GPtrArray *to, GError **error)
{
  for (guint i = 0; i < to->len; i++)
    {
      const GraftValue *value = to->pdata[i];

      if (!graft_value_is_defined (value) || g_ptr_array_find ((GPtrArray *) from, value, NULL)
          || (graph != graph->model->graph && (value->producer == NULL || value->graph != graph)))
        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("No node of the part computes “%s”, so it cannot be an output of it."),
                           value->name);
    }
  return TRUE;
}

static gboolean
cut_out (Part *part, const GPtrArray *to, GError **error)
{
  GraftModel *model = part->graph->model;
  g_autoptr (GPtrArray) input_types = list_types (part, part->inputs, error);
  g_autoptr (GPtrArray) output_types = input_types != NULL ? list_types (part, to, error) : NULL;

  if (output_types == NULL)
    return FALSE;

  GRAFT_FOR_EACH_NODE (node, part->graph)
    if (part->graph != model->graph && g_hash_table_contains (part->kept, node)
        && !check_movable (node, error))
      return FALSE;

  import_function_opsets (part->graph);
  for (guint i = 0; i < part->inputs->len; i++)
    part->inputs->pdata[i] = cut_loose (part, part->inputs->pdata[i]);
  if (part->graph != model->graph)
    lift_to_main_graph (part);

  set_entries (model->graph, GRAFT_ROLE_INPUT, part->inputs, input_types);
  set_entries (model->graph, GRAFT_ROLE_OUTPUT, to, output_types);
  graft_build_prune_model (model);
  graft_model_remove_uncalled_functions (model);
  return TRUE;
}

gboolean
graft_edit_extract (GraftGraph *graph, const GPtrArray *from, const GPtrArray *to, const GraftShapes *shapes,
                    GString *report, GError **error)
{
  g_autoptr (GHashTable) kept = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();
  g_autoptr (GPtrArray) constants = g_ptr_array_new ();
  Part part = { graph, shapes, kept, inputs, constants };

  if (!check_ends (graph, from, to, error))
    return FALSE;

  for (guint i = 0; i < from->len; i++)
    {
      g_hash_table_add (kept, from->pdata[i]);
      g_ptr_array_add (inputs, from->pdata[i]);
    }
  collect_part (&part, to);
  if (inputs->len > from->len)
    qsort (inputs->pdata + from->len, inputs->len - from->len, sizeof (gpointer), compare_ids);
  if (!cut_out (&part, to, error))
    return FALSE;

  for (guint i = 0; from->len > 0 && i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];

      if (i < from->len && graft_value_is_used (input))
        continue;
      g_string_append_printf (report,
                              i < from->len ? _ ("Nothing in the part reads its input “%s”.")
                                            : _ ("The part also needs “%s”, so that is an input too."),
                              input->name);
      g_string_append_c (report, '\n');
    }
  return TRUE;
}
