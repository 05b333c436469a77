#include "infer/probe.h"
#include "infer/state.h"

static void
clear_slot (gpointer data)
{
  GraftSlot *slot = data;

  graft_info_unref (slot->current);
  graft_info_unref (slot->joined);
}

static void
clear_fault (gpointer data)
{
  g_clear_error (&((GraftFault *) data)->error);
}

static GraftShapes *
shapes_new (const GraftModel *model)
{
  GraftShapes *shapes = g_new0 (GraftShapes, 1);

  g_atomic_ref_count_init (&shapes->ref_count);
  shapes->slots = g_array_new (FALSE, TRUE, sizeof (GraftSlot));
  g_array_set_clear_func (shapes->slots, clear_slot);
  g_array_set_size (shapes->slots, graft_model_value_id_limit (model));
  shapes->faults = g_array_new (FALSE, TRUE, sizeof (GraftFault));
  g_array_set_clear_func (shapes->faults, clear_fault);
  shapes->blamed = g_hash_table_new (NULL, NULL);
  shapes->symbols = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  shapes->fresh_counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  shapes->sizes = g_array_new (FALSE, FALSE, sizeof (GraftDim));
  shapes->settled = g_array_new (FALSE, TRUE, sizeof (gsize));
  shapes->versions = graft_infer_dup_versions (model);
  return shapes;
}

/* @first: (nullable): the result of a first pass, which gives the least values of symbols */
static GraftShapes *
infer_once (const GraftModel *model, const GraftInferOptions *options, const GraftShapes *first,
            const GraftJob *job, GError **error)
{
  g_autoptr (GraftShapes) shapes = shapes_new (model);
  const GraftShapes *earlier =
      options->earlier != NULL && g_str_equal (options->earlier->versions, shapes->versions)
          ? options->earlier
          : first;

  shapes->least_values =
      first != NULL ? g_hash_table_ref (first->least_values) : g_hash_table_new (NULL, NULL);
  graft_infer_seed_inputs (shapes, model, options);
  return graft_infer_walk_model (shapes, model, earlier, job, error) ? g_steal_pointer (&shapes) : NULL;
}

GraftShapes *
graft_infer (const GraftModel *model, const GraftInferOptions *options, const GraftJob *job, GError **error)
{
  const GraftInferOptions given = options != NULL ? *options : (GraftInferOptions){ 0 };
  g_autoptr (GraftShapes) first = infer_once (model, &given, NULL, job, error);

  /* Shape arithmetic often comes before the convolution that shows its operands to be positive. */
  if (first != NULL && first->learnt_late)
    return infer_once (model, &given, first, job, error);
  return g_steal_pointer (&first);
}

GraftShapes *
graft_infer_inputs (const GraftModel *model)
{
  GraftShapes *shapes = shapes_new (model);

  shapes->least_values = g_hash_table_new (NULL, NULL);
  graft_infer_seed_inputs (shapes, model, &(GraftInferOptions){ 0 });
  return shapes;
}

GraftShapes *
graft_shapes_ref (const GraftShapes *shapes)
{
  GraftShapes *shared = (GraftShapes *) shapes;

  g_atomic_ref_count_inc (&shared->ref_count);
  return shared;
}

void
graft_shapes_unref (GraftShapes *shapes)
{
  if (shapes == NULL || !g_atomic_ref_count_dec (&shapes->ref_count))
    return;
  g_array_unref (shapes->slots);
  g_array_unref (shapes->faults);
  g_array_unref (shapes->sizes);
  g_array_unref (shapes->settled);
  g_free (shapes->versions);
  g_hash_table_unref (shapes->blamed);
  g_hash_table_unref (shapes->symbols);
  g_hash_table_unref (shapes->fresh_counts);
  g_hash_table_unref (shapes->least_values);
  g_free (shapes);
}

GraftInfo *
graft_shapes_get (const GraftShapes *shapes, const GraftValue *value)
{
  GraftInfo *info = value != NULL && value->id < shapes->slots->len
                        ? g_array_index (shapes->slots, GraftSlot, value->id).current
                        : NULL;

  return info != NULL ? info : graft_info_unknown ();
}

const GArray *
graft_shapes_get_faults (const GraftShapes *shapes)
{
  return shapes->faults;
}

void
graft_shapes_set (GraftShapes *shapes, const GraftValue *value, const GraftInfo *info)
{
  GraftSlot *slot = graft_shapes_get_slot (shapes, value);
  GraftInfo *earlier = slot->current;

  g_array_set_size (shapes->settled, 0);
  slot->current = graft_info_ref (info);
  graft_info_unref (earlier);
}
