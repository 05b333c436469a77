#include "transform/simplify/rewrites.h"

#include "ops/schema/schema.h"

static const struct
{
  const char *name, *title;
} kinds[GRAFT_N_REWRITES] = {
  [GRAFT_REWRITE_CONSTANTS] = { "constants", N_ ("Compute constants ahead of time") },
  [GRAFT_REWRITE_DUPLICATES] = { "duplicates", N_ ("Merge equal nodes and constants") },
  [GRAFT_REWRITE_SIZES] = { "sizes", N_ ("Shorten shape arithmetic") },
  [GRAFT_REWRITE_CONTROL] = { "control",
                              N_ ("Open up functions, known branches, short loops and sequences") },
  [GRAFT_REWRITE_NO_OPS] = { "no-ops", N_ ("Drop nodes that change nothing") },
  [GRAFT_REWRITE_CASTS] = { "casts", N_ ("Merge casts") },
  [GRAFT_REWRITE_RESHAPES] = { "reshapes", N_ ("Merge reshapes") },
  [GRAFT_REWRITE_TRANSPOSES] = { "transposes", N_ ("Merge transposes") },
  [GRAFT_REWRITE_SLICES] = { "slices", N_ ("Merge slices") },
  [GRAFT_REWRITE_SPLITS] = { "splits", N_ ("Join slices into a Split") },
  [GRAFT_REWRITE_CONCATS] = { "concats", N_ ("Merge concatenations") },
  [GRAFT_REWRITE_PADDING] = { "padding", N_ ("Move padding into convolutions") },
  [GRAFT_REWRITE_GEMM] = { "gemm", N_ ("Join a matrix product and its bias in a Gemm") },
  [GRAFT_REWRITE_UNWRAP_GEMM] = { "unwrap-gemm", N_ ("Replace a Gemm between reshapes with a MatMul") },
  [GRAFT_REWRITE_WEIGHTS] = { "weights", N_ ("Fold scales, shifts and batch normalization into weights") },
  [GRAFT_REWRITE_GELU] = { "gelu", N_ ("Recognise Gelu") },
  [GRAFT_REWRITE_HARD_SWISH] = { "hard-swish", N_ ("Recognise HardSwish") },
  [GRAFT_REWRITE_DIVISION] = { "division", N_ ("Turn a product with a reciprocal into a division") },
  [GRAFT_REWRITE_NORMALIZATION] = { "normalization", N_ ("Recognise layer and RMS normalization") },
};

void
graft_rewrites_init (GraftRewrites *self)
{
  *self = (GraftRewrites){ .awaiting_opset = g_hash_table_new (NULL, NULL) };
}

void
graft_rewrites_clear (GraftRewrites *self)
{
  g_clear_pointer (&self->awaiting_opset, g_hash_table_unref);
}

gboolean
graft_rewrites_skip (GraftRewrites *self, const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (int i = 0; i < GRAFT_N_REWRITES; i++)
    if (g_str_equal (kinds[i].name, name))
      return self->skipped[i] = TRUE;
    else
      g_string_append_printf (known, "%s%s", i > 0 ? ", " : "", kinds[i].name);
  return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is not a rewrite. The rewrites are: %s."), name,
                     known->str);
}

static void
report_newer_opsets (const GraftRewrites *self, const GraftModel *model, GraftReport *report)
{
  g_autoptr (GPtrArray) op_types = g_ptr_array_new ();
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);

  for (GraftId id = 1; id < graft_model_node_id_limit (model); id++)
    {
      char *op_type = g_hash_table_lookup (self->awaiting_opset, GUINT_TO_POINTER (id));

      if (op_type != NULL && graft_model_get_node (model, id) != NULL
          && g_hash_table_insert (
              counts, op_type,
              GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (counts, op_type)) + 1)))
        g_ptr_array_add (op_types, op_type);
    }
  for (guint i = 0; i < op_types->len; i++)
    {
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, op_types->pdata[i]));

      graft_report_add_note (
          report,
          g_dngettext (GETTEXT_PACKAGE, "From opset %d on, %u more formula would become one %s.",
                       "From opset %d on, %u more formulas would each become one %s.", count),
          graft_schema_first_opset ("", op_types->pdata[i]), count, (char *) op_types->pdata[i]);
    }
}

void
graft_rewrites_report (const GraftRewrites *self, const GraftModel *model, GraftReport *report)
{
  g_autoptr (GString) applied = g_string_new (NULL);

  for (int i = 0; i < GRAFT_N_REWRITES; i++)
    {
      if (self->counts[i] > 0 || self->skipped[i])
        graft_node_change_set_skip (graft_report_add_change (report, NULL, "%s", _ (kinds[i].title)),
                                    "--skip", kinds[i].name, self->skipped[i]);
      if (self->counts[i] > 0)
        g_string_append_printf (applied, "%s%s", applied->len > 0 ? ", " : "", kinds[i].name);
    }
  /* The runner goes on to list the nodes. */
  report->explains_changes = FALSE;
  if (applied->len > 0)
    graft_report_add_note (report, _ ("Rewrites that applied: %s."), applied->str);
  report_newer_opsets (self, model, report);
}
