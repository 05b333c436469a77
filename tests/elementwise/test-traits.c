/* Holds each operator's traits against its schema, so that a new row cannot leave them out. */
#include "ops/nn/linear/equation.h"
#include "support/model-text.h"

#define BIT(dtype) (1U << GRAFT_DTYPE_##dtype)

static gboolean
takes_only_whole_numbers (const GraftParamSchema *param)
{
  return param->tensor_dtypes != 0 && (param->tensor_dtypes & ~(BIT (INT32) | BIT (INT64))) == 0;
}

static void
check_inputs (const GraftOp *op, const GraftSchema *schema)
{
  if (op->n_inputs > schema->max_inputs || op->n_repeated > op->n_inputs)
    g_test_fail_printf ("%s describes inputs that it does not have", op->name);
  for (guint i = 0; i < schema->n_inputs; i++)
    {
      const GraftInputTrait *trait = graft_op_get_input_trait (op, i);

      if (graft_op_can_run (op) && trait->role == GRAFT_INPUT_PLAIN
          && takes_only_whole_numbers (&schema->inputs[i]))
        g_test_fail_printf ("%s does not say what its input %s means", op->name, schema->inputs[i].name);
      if (trait->table >= schema->n_inputs)
        g_test_fail_printf ("Input %s of %s is bounded by no input", schema->inputs[i].name, op->name);
    }
}

static void
check_operator (const GraftOp *op, const GraftSchema *schema)
{
  gboolean multiplies = schema->category == GRAFT_CATEGORY_LAYER || g_str_has_suffix (op->name, "Attention");
  gboolean computes = op->kernel != NULL || graft_op_has_flag (op, GRAFT_OP_RULE_ONLY);

  if (op->axes == GRAFT_AXES_UNSET)
    g_test_fail_printf ("%s has no class of axes", op->name);
  if (multiplies && op->cost == NULL && !g_str_has_prefix (op->name, "TreeEnsemble"))
    g_test_fail_printf ("%s has no cost", op->name);
  if (!computes && graft_op_can_run (op))
    g_test_fail_printf ("%s must have either a kernel or GRAFT_OP_SHAPES_ONLY", op->name);
  if ((op->axes == GRAFT_AXES_MATMUL || op->axes == GRAFT_AXES_GEMM)
      && graft_op_find_input (op, GRAFT_INPUT_WEIGHTS) < 0)
    g_test_fail_printf ("%s does not name its second factor", op->name);
  check_inputs (op, schema);
}

static void
test_none_is_missing (void)
{
  g_autoptr (GPtrArray) domains = graft_schema_list_domains ();
  guint count = 0;

  for (guint i = 0; i < domains->len; i++)
    {
      g_autoptr (GPtrArray) schemas = graft_schema_list (domains->pdata[i], G_MAXINT);

      for (guint j = 0; j < schemas->len; j++)
        {
          const GraftSchema *schema = schemas->pdata[j];
          const GraftOp *op = graft_op_find (schema->domain, schema->name);

          count += op != NULL;
          if (op != NULL)
            check_operator (op, schema);
        }
    }
  g_assert_cmpuint (count, >, 200);
}

static void
test_questions (void)
{
  const GraftOp *pad = graft_op_find ("", "Pad"), *max = graft_op_find ("", "Max");

  g_assert_true (graft_op_moves_data (pad));
  g_assert_false (graft_op_is_elementwise (pad));
  g_assert_cmpint (graft_op_find_input (pad, GRAFT_INPUT_AXES), ==, 3);
  g_assert_cmpint (graft_op_get_input_trait (pad, 4)->role, ==, GRAFT_INPUT_PLAIN);
  g_assert_true (graft_op_is_elementwise (max));
  g_assert_cmpint (graft_op_get_input_trait (max, 40)->role, ==, GRAFT_INPUT_KEPT);
  g_assert_false (graft_op_is_elementwise (graft_op_find ("", "Dropout")));
  g_assert_false (graft_op_has_flag (NULL, GRAFT_OP_STEPS));
  g_assert_cmpint (graft_op_find_input (NULL, GRAFT_INPUT_PLAIN), ==, -1);
}

static void
test_equation_of_node (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input a float32; input b float32; y = Einsum(a, b) equation=...ij,jk");
  g_auto (GraftEquation) equation = { 0 };
  g_auto (GraftEquation) misfit = { 0 };

  g_assert_true (graft_equation_read_node (test_node (model, "y"), (int[]){ 3, 2 }, &equation));
  g_assert_cmpint (equation.output.rank, ==, 3);
  g_assert_cmpmem (equation.output.labels, 2, equation.inputs[0].labels, 2);
  g_assert_cmpint (equation.output.labels[2], ==, equation.inputs[1].labels[1]);
  g_assert_false (graft_equation_read_node (test_node (model, "y"), (int[]){ 3, 3 }, &misfit));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/traits/none-is-missing", test_none_is_missing);
  g_test_add_func ("/traits/questions", test_questions);
  g_test_add_func ("/traits/equation-of-node", test_equation_of_node);
  return g_test_run ();
}
