#include "batch/batch-tests.h"

#include <math.h>

#include "run/session.h"
#include "tensor/convert.h"

#define SYMBOL_SIZE 6

/* Sample @only in every row, or each row its own if that is -1. */
static GraftInfo *
make_input (const GraftInfo *type, gboolean has_batch, gint64 size, gint64 only, guint number)
{
  gint64 shape[GRAFT_MAX_RANK] = { 0 }, rows = has_batch ? size : 1, length;
  g_autoptr (GraftTensor) tensor = NULL;

  for (int i = 0; i < type->rank; i++)
    shape[i] = i == 0 && has_batch                ? size
               : graft_dim_is_int (type->dims[i]) ? type->dims[i].value
                                                  : SYMBOL_SIZE;
  tensor = graft_tensor_new (type->dtype, type->rank, shape, NULL);
  length = tensor->count / rows;
  for (gint64 row = 0; row < rows; row++)
    {
      g_autoptr (GRand) random =
          g_rand_new_with_seed ((guint32) (has_batch && only >= 0 ? only : row) * 97 + number);

      for (gint64 i = 0; i < length; i++)
        graft_tensor_set_double (tensor, row * length + i, g_rand_double_range (random, -1, 1));
    }
  return graft_info_new_for_tensor (tensor);
}

/* Returns: (transfer full): the data of each output */
static GPtrArray *
run (const GraftModel *model, const GraftModel *original, gint64 frozen_size, gint64 size, gint64 only)
{
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GraftRun) result = NULL;
  g_autoptr (GError) error = NULL;
  GPtrArray *outputs = graft_info_array_new ();

  for (guint i = 0; i < graft_graph_count (original->graph, GRAFT_ROLE_INPUT); i++)
    {
      const GraftEntry *input = graft_graph_get_entry (original->graph, GRAFT_ROLE_INPUT, i);
      gboolean has_batch =
          input->type->rank > 0
          && (graft_dim_is (input->type->dims[0], frozen_size) || !graft_dim_is_int (input->type->dims[0]));

      g_hash_table_insert (feeds, g_strdup (input->value->name),
                           make_input (input->type, has_batch, size, only, i));
    }
  result = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, &error);
  g_assert_no_error (error);
  graft_run_check (result, NULL, &error);
  g_assert_no_error (error);
  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT); i++)
    g_ptr_array_add (outputs,
                     graft_info_ref (graft_run_get (
                         result, graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value)));
  return outputs;
}

/* Whether @batch has @alone's first sample as sample @index, if samples come in blocks of that length. */
static gboolean
holds_sample (const GraftTensor *batch, gint64 size, gint64 index, const GraftTensor *alone,
              gint64 frozen_size, gint64 block)
{
  for (gint64 i = 0; i < alone->count / frozen_size; i++)
    {
      double want = graft_tensor_get_double (alone, i / block * block * frozen_size + i % block);
      double got = graft_tensor_get_double (batch, (i / block * size + index) * block + i % block);

      if (!(fabs (got - want) <= 1e-4 * MAX (1, fabs (want))))
        return FALSE;
    }
  return TRUE;
}

/* The oracle does not know where the batch is, so one layout must explain every sample. */
static gboolean
has_a_layout (const GraftTensor *batch, GPtrArray *alone, guint output, gint64 frozen_size)
{
  gint64 size = alone->len, length = batch->count / size;

  for (gint64 block = length; block > 0; block--)
    {
      gboolean holds = length % block == 0;

      for (gint64 i = 0; holds && i < size; i++)
        holds = holds_sample (batch, size, i,
                              ((GraftInfo *) ((GPtrArray *) alone->pdata[i])->pdata[output])->tensor,
                              frozen_size, block);
      if (holds)
        return TRUE;
    }
  return FALSE;
}

void
assert_samples_agree (const GraftModel *original, gint64 frozen_size, const GraftModel *freed, gint64 size)
{
  g_autoptr (GPtrArray) together = run (freed, original, frozen_size, size, -1);
  g_autoptr (GPtrArray) alone = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  for (gint64 i = 0; i < size; i++)
    g_ptr_array_add (alone, run (original, original, frozen_size, frozen_size, i));
  for (guint k = 0; k < together->len; k++)
    {
      const GraftTensor *got = ((GraftInfo *) together->pdata[k])->tensor;
      const GraftTensor *first = ((GraftInfo *) ((GPtrArray *) alone->pdata[0])->pdata[k])->tensor;

      g_assert_cmpstr (graft_graph_get_entry (freed->graph, GRAFT_ROLE_OUTPUT, k)->value->name, ==,
                       graft_graph_get_entry (original->graph, GRAFT_ROLE_OUTPUT, k)->value->name);
      g_assert_cmpint (got->count * frozen_size, ==, first->count * size);
      g_assert_true (has_a_layout (got, alone, k, frozen_size));
    }
}
