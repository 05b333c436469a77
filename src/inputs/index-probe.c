#include "inputs/index-probe.h"

#include "inputs/sample-data.h"
#include "ops/op.h"
#include "run/session.h"

#define MAX_LIGHT_ELEMENTS (1 << 20)

static gboolean
is_small (const GraftInfo *info)
{
  GraftDim count = graft_info_count (info);

  return graft_dim_is_int (count) && count.value <= MAX_LIGHT_ELEMENTS;
}

/* @light: a flag for each value that is cheap to compute */
static gboolean
reads_light_values (const GraftNode *node, const GraftShapes *shapes, const guint8 *light)
{
  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftValue *input = node->inputs[i];
      const GraftInfo *info = graft_shapes_get (shapes, input);

      if (input != NULL && !light[input->id]
          && !(input->producer == NULL && is_small (info)
               && (graft_value_is_stored (input) || !graft_dtype_is_float (info->dtype))))
        return FALSE;
    }
  return TRUE;
}

/* An index that comes straight from an input is made to fit. */
static gboolean
has_computed_index (const GraftNode *node, const GraftOp *op)
{
  const GraftValue *index = graft_node_get_input (node, (guint) graft_op_find_input (op, GRAFT_INPUT_INDEX));

  return index != NULL && index->producer != NULL && !graft_value_is_stored (index);
}

/* @known: receives what inference has worked out, so that a Shape needs no layer before it */
static void
list_lookups (const GraftModel *model, const GraftShapes *shapes, GPtrArray *lookups, GHashTable *known)
{
  g_autofree guint8 *light = g_new0 (guint8, graft_model_value_id_limit (model));

  GRAFT_FOR_EACH_NODE (node, model->graph)
    {
      const GraftOp *op = graft_op_for_node (node);
      gboolean is_cheap = op != NULL && op->cost == NULL && !graft_node_has_graphs (node)
                          && reads_light_values (node, shapes, light);

      for (guint i = 0; i < node->n_outputs; i++)
        {
          GraftValue *output = node->outputs[i];
          const GraftInfo *info = graft_shapes_get (shapes, output);

          if (output == NULL)
            continue;
          light[output->id] = info->tensor != NULL || (is_cheap && is_small (info));
          if (info->tensor != NULL && !is_cheap)
            g_hash_table_insert (known, g_strdup (output->name), graft_info_ref (info));
          else if (light[output->id] && info->tensor == NULL && has_computed_index (node, op))
            g_ptr_array_add (lookups, output);
        }
    }
}

static void
add_light_inputs (const GraftModel *model, GHashTable *types, const GraftShapes *shapes,
                  const GraftSampleOptions *options, GHashTable *feeds, GHashTable *known)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *type = g_hash_table_lookup (types, input->name),
                      *fed = g_hash_table_lookup (feeds, input->name);
      GraftInputUse use;
      GraftInfo *data;

      if (graft_dtype_is_float (type->dtype) || !is_small (type))
        continue;
      use = graft_input_find_use (input, shapes);
      data = fed != NULL || type->tensor != NULL ? graft_info_ref (fed != NULL ? fed : type)
                                                 : graft_sample_make_data (input, type, &use, options, NULL);
      if (data != NULL)
        g_hash_table_insert (known, g_strdup (input->name), data);
    }
}

const GraftNode *
graft_probe_indices (const GraftModel *model, GHashTable *types, const GraftShapes *shapes,
                     const GraftSampleOptions *options, GHashTable *feeds, GraftSession **session)
{
  g_autoptr (GPtrArray) lookups = g_ptr_array_new ();
  g_autoptr (GHashTable) known = graft_feeds_new ();
  g_autoptr (GraftRun) run = NULL;
  g_autoptr (GError) fault = NULL;
  GraftId culprit = 0;

  list_lookups (model, shapes, lookups, known);
  if (lookups->len == 0)
    return NULL;
  add_light_inputs (model, types, shapes, options, feeds, known);
  if (*session == NULL)
    *session = graft_session_new (model, 1);
  graft_session_set_frugal (*session, TRUE);
  run = graft_session_run (*session, &(GraftRunRequest){ known, lookups, .watch_only = TRUE }, NULL, NULL);
  if (run == NULL || graft_run_check (run, &culprit, &fault)
      || !g_error_matches (fault, GRAFT_ERROR, GRAFT_ERROR_RUNTIME))
    return NULL;
  return graft_model_get_node (model, culprit);
}
