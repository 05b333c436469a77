/* Fixes of single nodes: their imports, forms and types. */
#include "edit/builder/settings.h"
#include "ops/schema/schema.h"
#include "transform/fix/casts.h"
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

/* The first opset that has every operator of the model. */
static int
find_needed_opset (const GraftModel *model)
{
  int needed = 0;

  for (GraftId id = 1; id < graft_model_node_id_limit (model); id++)
    {
      const GraftNode *node = graft_model_get_node (model, id);

      if (node != NULL && *graft_node_get_domain (node) == '\0' && graft_schema_for_node (node) == NULL)
        needed = MAX (needed, graft_schema_first_opset ("", node->op_type));
    }
  return needed;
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
  g_autofree char *opset = g_strdup_printf (
      "%d", MAX (find_needed_opset (site->model), graft_graph_get_opset (site->model->graph, "")));

  return graft_rewrite_run (site->rewrite, &graft_set_opset, (const char *[]){ opset, NULL }, error);
}

const GraftRemedy graft_operator_remedies[] = {
  { GRAFT_FINDING_MISSING_OPSET, N_ ("Import Domain"), GRAFT_FIX_QUICK, knows_import, import_domain },
  { GRAFT_FINDING_BAD_ATTRIBUTE, N_ ("Move Setting"), GRAFT_FIX_QUICK, has_misplaced_setting, move_settings },
  { GRAFT_FINDING_BAD_ARITY, N_ ("Move Setting"), GRAFT_FIX_QUICK, has_misplaced_setting, move_settings },
  { GRAFT_FINDING_TYPE_MISMATCH, N_ ("Cast Constant"), GRAFT_FIX_QUICK, graft_fix_can_cast_constant,
    graft_fix_cast_constant },
  { GRAFT_FINDING_TYPE_MISMATCH, N_ ("Insert Cast"), GRAFT_FIX_QUICK, graft_fix_can_insert_casts,
    graft_fix_insert_casts },
  { GRAFT_FINDING_UNKNOWN_OP, N_ ("Use Standard Pooling"), GRAFT_FIX_QUICK, is_adaptive_pool, replace_pool },
  { GRAFT_FINDING_OP_NOT_IN_OPSET, N_ ("Raise Opset"), GRAFT_FIX_SLOW, is_too_new, raise_opset },
  { 0 },
};
