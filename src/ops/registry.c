#include "ops/registry.h"

static void
add_families (GHashTable *domains, const GraftOpFamily *const *families)
{
  for (; *families != NULL; families++)
    {
      const GraftOpFamily *family = *families;
      GHashTable *ops = g_hash_table_lookup (domains, family->domain);

      if (ops == NULL)
        {
          ops = g_hash_table_new (g_str_hash, g_str_equal);
          g_hash_table_insert (domains, (gpointer) family->domain, ops);
        }
      for (gsize i = 0; i < family->n_ops; i++)
        if (!g_hash_table_insert (ops, (gpointer) family->ops[i].name, (gpointer) &family->ops[i]))
          g_critical ("The operator %s is defined twice", family->ops[i].name);
    }
}

const GraftOp *
graft_op_find (const char *domain, const char *op_type)
{
  static GHashTable *domains;
  GHashTable *ops;

  if (g_once_init_enter (&domains))
    {
      GHashTable *table = g_hash_table_new (g_str_hash, g_str_equal);

      add_families (table, graft_other_families);
      add_families (table, graft_movement_families);
      add_families (table, graft_nn_families);
      g_once_init_leave (&domains, table);
    }
  ops = g_hash_table_lookup (domains, domain);
  return ops != NULL ? g_hash_table_lookup (ops, op_type) : NULL;
}
