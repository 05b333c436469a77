#include "size/traced.h"

#include "compare/agreement.h"
#include "size/frozen.h"
#include "transform/simplify/simplify.h"

char *
fill_in_sizes (const char *text, gint64 h, gint64 w)
{
  g_autoptr (GHashTable) sizes = graft_size_table_new ();
  g_auto (GStrv) pieces = g_strsplit_set (text, "<>", -1);
  GString *filled = g_string_new (NULL);

  graft_size_table_set (sizes, "h", h);
  graft_size_table_set (sizes, "w", w);
  for (guint i = 0; pieces[i] != NULL; i++)
    if (i % 2 == 0)
      g_string_append (filled, pieces[i]);
    else
      {
        GraftDim size = graft_size_table_apply (sizes, graft_dim_parse (pieces[i]));

        g_assert_true (graft_dim_is_int (size));
        g_string_append_printf (filled, "%" G_GINT64_FORMAT, size.value);
      }
  return g_string_free (filled, FALSE);
}

GraftModel *
trace_model (const char *text, gint64 h, gint64 w, gboolean folded)
{
  g_autofree char *filled = fill_in_sizes (text, h, w);
  GraftModel *model = test_model (filled);
  g_autoptr (GError) error = NULL;

  if (folded)
    test_apply_transform (&graft_simplify, "--unverified", &model, NULL, &error);
  g_assert_no_error (error);
  return model;
}

gboolean
assert_same_unless_stopped (const GraftModel *model, const GraftModel *truth)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (truth);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GHashTable) got = graft_feeds_new ();
  g_autoptr (GHashTable) wanted = graft_feeds_new ();
  g_autoptr (GError) error = NULL;
  GHashTableIter iter;
  gpointer name, want;

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      g_autofree char *type = graft_info_to_string (graft_value_find_entry (input, GRAFT_ROLE_INPUT)->type);
      g_autofree char *literal = g_strdup_printf ("%s=random:%u", type, 7 + i);

      g_hash_table_insert (feeds, g_strdup (input->name), test_info (literal));
    }
  graft_proof_run_model (truth, feeds, wanted, NULL, &error);
  g_assert_no_error (error);
  if (!graft_proof_run_model (model, feeds, got, NULL, NULL))
    return FALSE;
  g_hash_table_iter_init (&iter, wanted);
  while (g_hash_table_iter_next (&iter, &name, &want))
    {
      GraftDifference difference =
          graft_compare (g_hash_table_lookup (got, name), want, GRAFT_DEFAULT_TOLERANCE);

      if (!difference.agrees)
        g_error ("“%s” is wrong: %s", (char *) name,
                 graft_describe_difference (g_hash_table_lookup (got, name), want, &difference));
    }
  return TRUE;
}
