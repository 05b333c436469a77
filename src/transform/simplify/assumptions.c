#include "transform/simplify/assumptions.h"

#include "inputs/sample-shapes.h"
#include "run/feeds.h"
#include "run/session.h"

typedef struct
{
  const GraftValue *input;
  int axis;
} Axis;

static gint64
get_size (GHashTable *types, Axis at)
{
  return ((const GraftInfo *) g_hash_table_lookup (types, at.input->name))->dims[at.axis].value;
}

static gboolean
may_differ (const GPtrArray *edges, Axis a, Axis b)
{
  for (guint i = 0; i < edges->len; i++)
    if (get_size (edges->pdata[i], a) != get_size (edges->pdata[i], b))
      return TRUE;
  return FALSE;
}

GHashTable *
graft_simplify_dup_named_types (const GraftModel *model, const GraftJob *job)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GHashTable) firsts = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr (GPtrArray) edges = graft_sample_list_unequal_shapes (model, job);
  GHashTable *types = graft_feeds_new ();

  for (guint i = 0; edges->len > 0 && i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *type = graft_feed_get_declared_type (input);
      GraftInfo *named = NULL;

      for (int axis = 0; axis < type->rank; axis++)
        {
          const char *name =
              graft_dim_is_nameless (type->dims[axis]) ? NULL : graft_dim_get_symbol (type->dims[axis]);
          const Axis at = { input, axis }, *first = name != NULL ? g_hash_table_lookup (firsts, name) : NULL;

          if (first != NULL && may_differ (edges, at, *first))
            {
              g_autofree char *own = g_strdup_printf ("input%u_axis%d", i, axis);

              named = named != NULL ? named : graft_info_new (type->dtype, type->rank, type->dims);
              named->dims[axis] = graft_dim_data_symbol (own);
            }
          else if (first == NULL && name != NULL)
            g_hash_table_insert (firsts, (gpointer) name, g_memdup2 (&at, sizeof at));
        }
      if (named != NULL)
        g_hash_table_insert (types, g_strdup (input->name), named);
    }
  return types;
}
