#include "transform/compose/part.h"

#include "edit/extract.h"

GraftModel *
graft_model_dup_part (const GraftModel *model, const GraftValue *const *from, const GraftValue *to,
                      GError **error)
{
  g_autoptr (GraftModel) part = graft_model_copy (model);
  g_autoptr (GraftShapes) shapes = graft_infer (part, NULL, NULL, NULL);
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();
  g_autoptr (GPtrArray) outputs = g_ptr_array_new ();
  g_autoptr (GString) notes = g_string_new (NULL);

  for (; *from != NULL; from++)
    g_ptr_array_add (inputs, graft_model_get_value (part, (*from)->id));
  g_ptr_array_add (outputs, graft_model_get_value (part, to->id));
  if (!graft_edit_extract (part->graph, inputs, outputs, shapes, notes, error))
    return NULL;
  graft_model_freeze (part);
  return g_steal_pointer (&part);
}

gboolean
graft_rewrite_prove_part (GraftRewrite *rewrite, const GraftModel *part, GraftExpectFunc expect,
                          gpointer data, const char *title, GError **error)
{
  const GraftClaim claim = { GRAFT_CLAIM_SAME_AS_FUNCTION, .tolerance = rewrite->claim.tolerance,
                             .expect = expect, .expect_data = data, .expect_title = title };
  g_autoptr (GraftVerdict) verdict = graft_prove (part, part, &claim, NULL, rewrite->job, error);

  if (verdict != NULL)
    graft_verdict_merge (rewrite->report->verdict, verdict);
  return verdict != NULL;
}
