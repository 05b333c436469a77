#include "support/feeds.h"
#include "transform/pooling/adaptive-pool.h"

#include <math.h>

static gboolean
replace (GraftModel *model, GError **error)
{
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);

  g_assert_true (graft_node_is_adaptive_pool (test_node (model, "y")));
  return graft_replace_adaptive_pool (test_node (model, "y"), shapes, error);
}

static GraftTensor *
run (const GraftModel *model, const GraftTensor *x)
{
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GraftInfo) y = NULL;

  g_hash_table_insert (feeds, g_strdup ("x"), graft_info_new_for_tensor (x));
  y = test_run_for_y (model, feeds);
  return graft_tensor_ref (y->tensor);
}

static double
pool_bin (const GraftTensor *x, const GraftTensor *y, gint64 row, gint64 column, gboolean is_max)
{
  gint64 height = x->shape[2], width = x->shape[3];
  double sum = 0, largest = -INFINITY, count = 0;

  for (gint64 r = row * height / y->shape[2]; r * y->shape[2] < (row + 1) * height; r++)
    for (gint64 c = column * width / y->shape[3]; c * y->shape[3] < (column + 1) * width; c++)
      {
        sum += ((float *) x->data)[r * width + c];
        largest = MAX (largest, ((float *) x->data)[r * width + c]);
        count++;
      }
  return is_max ? largest : sum / count;
}

static void
check_sizes (gboolean is_max, int in, int out)
{
  g_autofree char *text = g_strdup_printf ("opset %d; input x float32[1,1,%d,7]; init s int64[2]=%d,%d;"
                                           "y = aten:adaptive_%s_pool2d(x, s); output y",
                                           7 + in, in, out, 1 + (in + out) % 8, is_max ? "max" : "avg");
  g_autofree char *literal = g_strdup_printf ("float32[1,1,%d,7]=random", in);
  g_autoptr (GraftModel) model = test_model (text);
  g_autoptr (GraftTensor) x = test_tensor (literal);
  g_autoptr (GraftTensor) y = NULL;

  g_assert_true (replace (model, NULL));
  y = run (model, x);
  g_assert_cmpint (y->shape[2], ==, out);
  g_assert_cmpint (y->shape[3], ==, 1 + (in + out) % 8);
  for (gint64 i = 0; i < y->count; i++)
    g_assert_cmpfloat_with_epsilon (((float *) y->data)[i],
                                    pool_bin (x, y, i / y->shape[3], i % y->shape[3], is_max), 1e-6);
}

static void
test_every_size (gconstpointer is_max)
{
  for (int in = 1; in <= 15; in++)
    for (int out = 1; out <= 17; out++)
      check_sizes (GPOINTER_TO_INT (is_max), in, out);
}

typedef struct
{
  const char *path;
  const char *model;
  const char *ops; /* or, without @x, part of the message */
  const char *x, *y;
} FormCase;

static const FormCase forms[] = {
  { "/pool/global",
    "input x float32[1,1,h,w]; init s int64[2]=1,1; y = ATen(x, s) operator=adaptive_avg_pool2d",
    "GlobalAveragePool", "float32[1,1,1,2]=1,2", "float32[1,1,1,1]=1.5" },
  { "/pool/overlapping", "input x float32[1,1,5]; y, i = aten:adaptive_max_pool1d(x) output_size=[2]",
    "MaxPool", "float32[1,1,5]=1,2,5,4,3", "float32[1,1,2]=5,5" },
  { "/pool/no-batch", "input x float32[1,4]; y = aten:_adaptive_avg_pool1d(x) output_size=2",
    "Unsqueeze AveragePool Squeeze", "float32[1,4]=1,2,3,4", "float32[1,2]=1.5,3.5" },
  { "/pool/free-axis",
    "input x float32[1,1,h,2]; y = paddle:pool2d(x) adaptive=1 pooling_type=max ksize=[1,2]", "ReduceMax",
    "float32[1,1,2,2]=1,4,3,2", "float32[1,1,1,2]=3,4" },
  { "/pool/global-flag",
    "input x float32[1,1,2,2]; y = paddle:pool2d(x) adaptive=1 global_pooling=1 pooling_type=max ksize=[2,2]",
    "GlobalMaxPool", "float32[1,1,2,2]=1,4,3,2", "float32[1,1,1,1]=4" },
  { "/pool/whole-shape",
    "input x float32[1,1,1,4]; y = Paddle:AdaptivePool2d(x) pooling_type=avg output_size=[1,1,1,2]",
    "AveragePool", "float32[1,1,1,4]=1,2,3,4", "float32[1,1,1,2]=1.5,3.5" },
  { "/pool/infinity-stays-put", "input x float32[1,1,5]; y = aten:adaptive_avg_pool1d(x) output_size=[3]",
    "Pad Gather AveragePool Mul", "float32[1,1,5]=inf,1,2,3,4", "float32[1,1,3]=inf,2,3.5" },
  { "/pool/refused/free-axis", "input x float32[1,1,w]; y = aten:adaptive_avg_pool1d(x) output_size=[3]",
    "no fixed size" },
  { "/pool/refused/computed-size",
    "input x float32[1,1,4]; input s int64[1]; y = aten:adaptive_avg_pool1d(x, s)", "is not known" },
  { "/pool/refused/indices",
    "input x float32[1,1,4]; y, i = aten:adaptive_max_pool1d(x) output_size=[2]; output i", "indices" },
};

static void
test_form (gconstpointer data)
{
  const FormCase *c = data;
  g_autofree char *text = g_strconcat (c->model, "; output y", NULL);
  g_autoptr (GraftModel) model = test_model (text);
  g_autoptr (GraftTensor) x = NULL;
  g_autoptr (GraftTensor) y = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *ops = NULL;

  g_assert_cmpint (replace (model, &error), ==, c->x != NULL);
  if (c->x == NULL)
    {
      g_assert_nonnull (strstr (error->message, c->ops));
      g_assert_cmpuint (model->graph->n_nodes, ==, 1);
      return;
    }
  ops = test_list_ops (model->graph);
  g_assert_cmpstr (ops, ==, c->ops);
  g_assert_cmpstr (model->graph->last_node->name, ==, "y");
  x = test_tensor (c->x);
  y = run (model, x);
  test_assert_tensor (y, c->y);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/pool/every-size/average", GINT_TO_POINTER (FALSE), test_every_size);
  g_test_add_data_func ("/pool/every-size/max", GINT_TO_POINTER (TRUE), test_every_size);
  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    g_test_add_data_func (forms[i].path, &forms[i], test_form);
  return g_test_run ();
}
