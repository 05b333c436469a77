#include "app/preview/differences.h"

static void
clear_stop (gpointer stop)
{
  g_free (((GraftDifferenceStop *) stop)->message);
}

/* A change names a node that was removed, but has no id for it. */
static GHashTable *
index_removed (const GraftDiff *diff, const GraftModel *other)
{
  GHashTable *by_label = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_queue_free);

  for (GraftId id = 1; id < graft_model_node_id_limit (other); id++)
    {
      const GraftNode *node = graft_model_get_node (other, id);
      GQueue *namesakes;

      if (node == NULL || graft_pairing_get_node (diff->pairing, node) != NULL)
        continue;
      if ((namesakes = g_hash_table_lookup (by_label, graft_node_get_label (node))) == NULL)
        g_hash_table_insert (by_label, (gpointer) graft_node_get_label (node), namesakes = g_queue_new ());
      g_queue_push_tail (namesakes, GUINT_TO_POINTER (id));
    }
  return by_label;
}

static GraftDifferenceStop
place_change (const GraftDiff *diff, const GraftChange *change, const GraftModel *model, GHashTable *removed)
{
  const GraftNode *node = graft_model_get_node (model, change->node);
  const GraftNode *twin = node != NULL ? graft_pairing_get_node (diff->pairing, node) : NULL;
  GQueue *namesakes = g_hash_table_lookup (removed, change->name);

  if (change->kind == GRAFT_CHANGE_REMOVED && g_str_equal (change->what, "node"))
    return (GraftDifferenceStop){ change->kind, 0,
                                  namesakes != NULL ? GPOINTER_TO_UINT (g_queue_pop_head (namesakes)) : 0 };
  return (GraftDifferenceStop){ twin != NULL ? GRAFT_CHANGE_CHANGED : change->kind, change->node,
                                twin != NULL ? twin->id : 0, change->value };
}

GArray *
graft_list_differences (const GraftDiff *diff, const GraftModel *other, const GraftModel *model)
{
  g_autoptr (GHashTable) removed = index_removed (diff, other);
  GArray *stops = g_array_new (FALSE, FALSE, sizeof (GraftDifferenceStop));

  g_array_set_clear_func (stops, clear_stop);
  for (guint i = 0; i < diff->changes->len; i++)
    {
      const GraftChange *change = &g_array_index (diff->changes, GraftChange, i);
      GraftDifferenceStop *last =
          stops->len > 0 ? &g_array_index (stops, GraftDifferenceStop, stops->len - 1) : NULL;
      GraftDifferenceStop stop;

      if (change->follows)
        continue;
      stop = place_change (diff, change, model, removed);
      if (last != NULL && stop.node != 0 && stop.node == last->node)
        {
          g_autofree char *earlier = last->message;

          last->message = g_strjoin ("\n", earlier, change->message, NULL);
          continue;
        }
      stop.message = g_strdup (change->message);
      g_array_append_val (stops, stop);
    }
  return stops;
}

void
graft_mark_differences (GraftCanvas *canvas, const GArray *stops, const char *other_name)
{
  static const GraftTintKind kinds[] = { [GRAFT_CHANGE_ADDED] = GRAFT_TINT_ADDED,
                                         [GRAFT_CHANGE_REMOVED] = GRAFT_TINT_REMOVED,
                                         [GRAFT_CHANGE_CHANGED] = GRAFT_TINT_CHANGED };
  g_autoptr (GArray) tints = g_array_new (FALSE, FALSE, sizeof (GraftCanvasTint));
  gboolean is_other = other_name != NULL;
  GraftCanvasLegend legend = { is_other ? other_name : _ ("This Model"),
                               .added = is_other ? NULL : _ ("Added"),
                               .removed = is_other ? _ ("Removed") : NULL, .changed = _ ("Changed") };

  for (guint i = 0; i < stops->len; i++)
    {
      const GraftDifferenceStop *stop = &g_array_index (stops, GraftDifferenceStop, i);
      GraftCanvasTint tint = { is_other ? stop->other : stop->node, kinds[stop->kind], 0, stop->message };

      if (tint.node != 0)
        g_array_append_val (tints, tint);
    }
  graft_canvas_set_tints (canvas, &legend, (const GraftCanvasTint *) tints->data, tints->len);
}

char *
graft_count_differences (const GArray *stops)
{
  guint counts[GRAFT_CHANGE_CHANGED + 1] = { 0 };

  for (guint i = 0; i < stops->len; i++)
    counts[g_array_index (stops, GraftDifferenceStop, i).kind]++;
  if (stops->len == 0)
    return g_strdup (_ ("The models have the same nodes, attributes, shapes and weights."));
  return g_strdup_printf (_ ("%u added, %u removed, %u changed"), counts[GRAFT_CHANGE_ADDED],
                          counts[GRAFT_CHANGE_REMOVED], counts[GRAFT_CHANGE_CHANGED]);
}
