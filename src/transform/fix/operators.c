/* Fixes of single nodes: their imports, forms and types. */
#include "edit/builder.h"
#include "edit/builder/settings.h"
#include "ops/schema/schema.h"
#include "transform/fix/casts.h"
#include "transform/opset/rewrites.h"
#include "transform/opset/set-opset.h"
#include "transform/pooling/adaptive-pool.h"

/* The model's version of the domain, or else the first that has all its operators. */
static int
choose_import (const GraftFixSite *site)
{
  const char *domain = graft_node_get_domain (site->node);
  int of_model = graft_graph_get_opset (site->model->graph, domain), version = 1;

  if (of_model > 0)
    return of_model;
  for (GraftId id = 1; graft_schema_newest_opset (domain) > 0 && id < graft_model_node_id_limit (site->model);
       id++)
    {
      const GraftNode *node = graft_model_get_node (site->model, id);

      if (node != NULL && g_str_equal (graft_node_get_domain (node), domain))
        version = MAX (version, graft_schema_first_opset (domain, node->op_type));
    }
  return version;
}

/* For ONNX's own domain, nothing says which opset was meant. */
static gboolean
knows_import (const GraftFixSite *site)
{
  return *graft_node_get_domain (site->node) != '\0' || graft_graph_get_opset (site->model->graph, "") > 0;
}

static gboolean
import_domain (GraftFixSite *site, GError **error)
{
  GraftFunction *function = graft_graph_get_function (site->graph);
  GraftOpset opset = { graft_model_intern (site->model, graft_node_get_domain (site->node)),
                       choose_import (site) };

  if (function != NULL)
    g_array_append_val (function->opsets, opset);
  graft_model_set_opset (site->model, opset.domain, opset.version);
  return graft_fix_note (site, _ ("Imported version %d of the domain %s."), (int) opset.version,
                         graft_domain_get_shown (opset.domain));
}

static gboolean
has_misplaced_setting (const GraftFixSite *site)
{
  return graft_node_find_misplaced_setting (site->node) != NULL;
}

static gboolean
move_settings (GraftFixSite *site, GError **error)
{
  GraftDType dtype = graft_shapes_get (site->shapes, graft_node_get_input (site->node, 0))->dtype;
  g_autofree char *setting = g_strdup (graft_node_find_misplaced_setting (site->node));

  return graft_node_move_settings (site->node, dtype, error)
         && graft_fix_note (site, _ ("Moved “%s” of “%s” to where its opset wants it."), setting,
                            graft_node_get_label (site->node));
}

static gboolean
is_adaptive_pool (const GraftFixSite *site)
{
  return graft_node_is_adaptive_pool (site->node);
}

static gboolean
replace_pool (GraftFixSite *site, GError **error)
{
  const char *label = graft_node_get_label (site->node);

  return graft_replace_adaptive_pool (site->node, site->shapes, error)
         && graft_fix_note (site, _ ("Replaced the adaptive pooling “%s” with standard operators."), label);
}

/* Functions that TensorFlow has and ONNX lacks, which its converter leaves as they are. Each is
 * `outer (1, inner (x))`. */
static const struct
{
  const char *op_type, *outer, *inner;
} formulas[] = { { "Erfc", "Sub", "Erf" }, { "Rsqrt", "Div", "Sqrt" } };

static int
find_formula (const GraftNode *node)
{
  for (gsize i = 0; node->n_inputs == 1 && node->n_outputs == 1 && i < G_N_ELEMENTS (formulas); i++)
    if (graft_node_is (node, formulas[i].op_type) && node->inputs[0] != NULL && node->outputs[0] != NULL
        && graft_schema_find ("", formulas[i].inner, graft_graph_get_opset (node->graph, "")) != NULL)
      return (int) i;
  return -1;
}

static gboolean
has_formula (const GraftFixSite *site)
{
  return find_formula (site->node) >= 0;
}

static gboolean
write_formula (GraftFixSite *site, GError **error)
{
  g_autoptr (GraftBuilder) b = graft_builder_new (site->model, site->shapes);
  GraftValue *x = site->node->inputs[0], *inner;
  GraftDType dtype = graft_shapes_get (site->shapes, x)->dtype;
  const char *label = graft_node_get_label (site->node);
  int i = find_formula (site->node);

  graft_builder_at (b, site->node);
  inner = GRAFT_OP (b, formulas[i].inner, x);
  graft_builder_replace (
      b, site->node->outputs[0],
      GRAFT_OP (b, formulas[i].outer,
                dtype != GRAFT_DTYPE_UNKNOWN ? graft_add_scalar (b, dtype, 1) : graft_add_like (b, x, 1),
                inner));
  return graft_builder_done (b, error)
         && graft_fix_note (site, _ ("Replaced the %s “%s” with %s and %s."), formulas[i].op_type, label,
                            formulas[i].inner, formulas[i].outer);
}

static gboolean
has_successor (const GraftFixSite *site)
{
  return graft_node_is (site->node, "Upsample") || graft_node_is (site->node, "Scatter");
}

static gboolean
use_successor (GraftFixSite *site, GError **error)
{
  const GraftSchema *retired = graft_schema_for_node (site->node);
  gboolean changed;

  return graft_node_raise (site->node, retired->since - 1, graft_graph_get_opset (site->graph, ""),
                           site->shapes, &changed, error)
         && graft_fix_note (site, _ ("Turned the %s “%s” into the equal %s."), retired->name,
                            graft_node_get_label (site->node), site->node->op_type);
}

/* Returns: the first opset from @opset on in which the operator of @node is in force, or 0 */
static int
find_opset_with (const GraftNode *node, int opset)
{
  for (; *graft_node_get_domain (node) == '\0' && opset <= graft_schema_newest_opset (""); opset++)
    {
      const GraftSchema *schema = graft_schema_find ("", node->op_type, opset);

      if (schema != NULL && !schema->deprecated && !schema->extension)
        return opset;
    }
  return 0;
}

/* The first opset that has every operator of the model, and that no function is past. */
static int
find_needed_opset (const GraftModel *model)
{
  int needed = graft_graph_get_opset (model->graph, "");

  for (GraftId id = 1; id < graft_model_node_id_limit (model); id++)
    {
      const GraftNode *node = graft_model_get_node (model, id);

      if (node != NULL)
        needed = MAX (needed, find_opset_with (node, graft_graph_get_opset (node->graph, "")));
    }
  return needed;
}

static gboolean
is_in_later_opset (const GraftFixSite *site)
{
  return find_opset_with (site->node, graft_graph_get_opset (site->graph, "")) > 0;
}

static gboolean
is_too_new (const GraftFixSite *site)
{
  return *graft_node_get_domain (site->node) == '\0'
         && graft_schema_first_opset ("", site->node->op_type) > graft_graph_get_opset (site->graph, "");
}

static gboolean
raise_opset (GraftFixSite *site, GError **error)
{
  g_autofree char *opset = g_strdup_printf ("%d", find_needed_opset (site->model));

  return graft_rewrite_run (site->rewrite, &graft_set_opset, (const char *[]){ opset, NULL }, error);
}

const GraftRemedy graft_operator_remedies[] = {
  { GRAFT_FINDING_MISSING_OPSET, N_ ("Import Domain"), GRAFT_FIX_QUICK, knows_import, import_domain },
  { GRAFT_FINDING_BAD_ATTRIBUTE, N_ ("Move Setting"), GRAFT_FIX_QUICK, has_misplaced_setting, move_settings,
    .may_refuse = TRUE },
  { GRAFT_FINDING_BAD_ARITY, N_ ("Move Setting"), GRAFT_FIX_QUICK, has_misplaced_setting, move_settings,
    .may_refuse = TRUE },
  { GRAFT_FINDING_TYPE_MISMATCH, N_ ("Cast Constant"), GRAFT_FIX_QUICK, graft_fix_can_cast_constant,
    graft_fix_cast_constant },
  { GRAFT_FINDING_TYPE_MISMATCH, N_ ("Insert Cast"), GRAFT_FIX_QUICK, graft_fix_can_insert_casts,
    graft_fix_insert_casts },
  { GRAFT_FINDING_UNKNOWN_OP, N_ ("Use Standard Pooling"), GRAFT_FIX_QUICK, is_adaptive_pool, replace_pool,
    .may_refuse = TRUE },
  { GRAFT_FINDING_UNKNOWN_OP, N_ ("Use Standard Operators"), GRAFT_FIX_QUICK, has_formula, write_formula,
    .may_refuse = TRUE },
  { GRAFT_FINDING_OP_NOT_IN_OPSET, N_ ("Raise Opset"), GRAFT_FIX_SLOW, is_too_new, raise_opset },
  { GRAFT_FINDING_OP_NOT_IN_OPSET, N_ ("Use Its Successor"), GRAFT_FIX_QUICK, has_successor, use_successor,
    GRAFT_FLAW_RETIRED_OPERATOR, .may_refuse = TRUE },
  { GRAFT_FINDING_OP_NOT_IN_OPSET, N_ ("Raise Opset"), GRAFT_FIX_SLOW, is_in_later_opset, raise_opset,
    GRAFT_FLAW_RETIRED_OPERATOR },
  { GRAFT_FINDING_OP_NOT_IN_OPSET, N_ ("Raise Opset"), GRAFT_FIX_SLOW, NULL, raise_opset,
    GRAFT_FLAW_FUNCTION_OPSET },
  { GRAFT_FINDING_UNKNOWN_OP, N_ ("Raise Opset"), GRAFT_FIX_SLOW, is_in_later_opset, raise_opset,
    GRAFT_FLAW_RUNTIME_EXTENSION },
  { 0 },
};
