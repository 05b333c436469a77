#include "support/op-case.h"

#include <string.h>

#include "infer/infer.h"
#include "run/session.h"

/* Returns: (transfer full): the data of `y`, or %NULL with @error set */
static GraftInfo *
run_model (const GraftModel *model, GError **error)
{
  g_autoptr (GraftSession) session = graft_session_new (model, 2);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();
  g_autoptr (GraftRun) run = NULL;

  g_ptr_array_add (wanted, test_value (model, "y"));
  run = graft_session_run (session, &(GraftRunRequest){ .feeds = feeds, .wanted = wanted }, NULL, error);
  if (run == NULL || !graft_run_check (run, NULL, error))
    return NULL;
  return graft_info_ref (graft_run_get (run, wanted->pdata[0]));
}

static const GError *
first_fault (const GraftShapes *shapes)
{
  const GArray *faults = graft_shapes_get_faults (shapes);

  return faults->len > 0 ? g_array_index (faults, GraftFault, 0).error : NULL;
}

static void
test_op_case (gconstpointer data)
{
  const OpCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  const GError *fault = first_fault (shapes);
  g_autoptr (GraftInfo) result = NULL;
  g_autoptr (GError) error = NULL;

  if (c->want == NULL)
    {
      if (fault == NULL)
        result = run_model (model, &error);
      fault = fault != NULL ? fault : error;
      g_assert_error (fault, GRAFT_ERROR, (int) c->code);
      return;
    }
  g_assert_no_error (fault);
  if (strchr (c->want, '=') == NULL)
    {
      g_autofree char *got = graft_info_to_string (graft_shapes_get (shapes, test_value (model, "y")));

      g_assert_cmpstr (got, ==, c->want);
      return;
    }
  result = run_model (model, &error);
  g_assert_no_error (error);
  test_assert_tensor (result->tensor, c->want);
}

void
test_add_op_cases (const OpCase *cases, gsize count)
{
  for (gsize i = 0; i < count; i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_op_case);
}
