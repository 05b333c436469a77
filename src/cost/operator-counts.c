/* How often each operator occurs. */
#include "cost/cost.h"

#include <string.h>

static guint
hash_operator (gconstpointer node)
{
  return g_str_hash (((const GraftNode *) node)->op_type) * 31 + g_str_hash (graft_node_get_domain (node));
}

static gboolean
same_operator (gconstpointer a, gconstpointer b)
{
  return g_str_equal (((const GraftNode *) a)->op_type, ((const GraftNode *) b)->op_type)
         && g_str_equal (graft_node_get_domain (a), graft_node_get_domain (b));
}

static int
compare_counts (gconstpointer first, gconstpointer second)
{
  const GraftOpCount *a = first, *b = second;

  return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                              : strcmp (a->op_type, b->op_type);
}

GArray *
graft_count_node_operators (const GraftNode *const *nodes, guint count)
{
  g_autoptr (GHashTable) places = g_hash_table_new (hash_operator, same_operator);
  GArray *counts = g_array_new (FALSE, FALSE, sizeof (GraftOpCount));

  for (guint i = 0; i < count; i++)
    {
      const GraftNode *node = nodes[i];
      gpointer place;

      if (!g_hash_table_lookup_extended (places, node, NULL, &place))
        {
          place = GUINT_TO_POINTER (counts->len);
          g_hash_table_insert (places, (gpointer) node, place);
          g_array_append_vals (counts, &(GraftOpCount){ graft_node_get_domain (node), node->op_type, 0 }, 1);
        }
      g_array_index (counts, GraftOpCount, GPOINTER_TO_UINT (place)).count++;
    }
  g_array_sort (counts, compare_counts);
  return counts;
}

GArray *
graft_count_operators (const GraftModel *model)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();

  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      g_ptr_array_add (nodes, node);
  return graft_count_node_operators ((const GraftNode *const *) nodes->pdata, nodes->len);
}
