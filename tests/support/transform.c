#include "support/transform.h"

#include "line/words.h"

gboolean
test_apply_transform_with (const GraftTransform *transform, const char *words,
                           const GraftTransformOptions *options, GraftModel **model, GraftReport **report,
                           GError **error)
{
  g_auto (GStrv) split = graft_words_split (words, NULL);
  g_autoptr (GraftModel) frozen = graft_model_copy (*model), result = NULL;
  g_autoptr (GraftReport) own = NULL;

  graft_model_freeze (frozen);
  own = graft_transform_run (transform, (const char *const *) split, frozen,
                             options != NULL ? options : &(GraftTransformOptions){ NULL }, &result, NULL);
  if (report != NULL)
    *report = graft_report_ref (own);
  if (own->refusal != NULL)
    {
      g_propagate_error (error, g_error_copy (own->refusal));
      return FALSE;
    }
  graft_model_unref (*model);
  *model = graft_model_copy (result);
  return TRUE;
}

gboolean
test_apply_transform (const GraftTransform *transform, const char *words, GraftModel **model,
                      GraftReport **report, GError **error)
{
  return test_apply_transform_with (transform, words, NULL, model, report, error);
}

GraftModel *
test_transform (const GraftTransform *transform, const char *words, const GraftModel *model, GError **error)
{
  g_autoptr (GraftModel) result = graft_model_ref (model);

  return test_apply_transform (transform, words, &result, NULL, error) ? g_steal_pointer (&result) : NULL;
}
