/* The faults that inference met, as findings. */
#include "check/checker.h"
#include "check/frozen/pinned-batch.h"
#include "infer/probe.h"
#include "ops/schema/check.h"

typedef struct
{
  GraftChecker *checker;
  GHashTable *shared; /* keys of faults that many nodes share, to their Shared */
  GHashTable *frozen; /* the nodes blamed for a frozen size */
} Reporter;

typedef struct
{
  GraftFinding *finding;
  guint n_others;
} Shared;

/* Returns: (nullable): where to put the finding, or %NULL if @key (transfer full) has one already */
static GraftFinding **
claim (Reporter *self, char *key)
{
  Shared *shared = g_hash_table_lookup (self->shared, key);

  if (shared != NULL)
    {
      shared->n_others++;
      g_free (key);
      return NULL;
    }
  g_hash_table_insert (self->shared, key, shared = g_new0 (Shared, 1));
  return &shared->finding;
}

static void
mention_others (gpointer key, gpointer value, gpointer user_data)
{
  const Shared *shared = value;

  if (shared->n_others > 0)
    graft_finding_extend_to_others (shared->finding, shared->n_others);
}

static void
report_missing_import (Reporter *self, const GraftNode *node)
{
  const char *domain = graft_node_get_domain (node);
  const GraftFunction *function = graft_graph_get_function (node->graph);
  GraftFinding **slot = claim (self, g_strdup_printf ("import %p %s", (void *) function, domain));

  if (slot != NULL)
    *slot = graft_checker_add (
        self->checker, GRAFT_FINDING_MISSING_OPSET, node, NULL, _ ("Import the domain."),
        function != NULL ? _ ("%s belongs to the domain %s, which its function does not import.")
                         : _ ("%s belongs to the domain %s, which the model does not import."),
        node->op_type, graft_domain_get_shown (domain));
}

/* What an exporter writes when it gives up on an operator. */
static gboolean
is_fallback (const GraftNode *node)
{
  static const char *const domains[] = {
    "org.pytorch.aten", "org.pytorch.prim", "aten", "prim", "prims", NULL
  };
  const char *domain = graft_node_get_domain (node);

  return g_strv_contains (domains, domain) || g_str_has_prefix (domain, "pkg.torch")
         || g_str_has_prefix (domain, "pkg.onnxscript") || g_str_equal (node->op_type, "ATen")
         || g_str_equal (node->op_type, "PythonOp");
}

/* Runtimes put a few operators of their own into ONNX's domain. */
static gboolean
is_vendor_operator (const GraftNode *node)
{
  static const char *const names[] = { "Affine",          "Crop",         "DynamicSlice",
                                       "GivenTensorFill", "GRUUnit",      "ImageScaler",
                                       "MemcpyFromHost",  "MemcpyToHost", "ParametricSoftplus",
                                       "Scale",           "ScaledTanh",   NULL };

  return g_strv_contains (names, node->op_type) || g_str_has_suffix (node->op_type, "_TRT");
}

static void
report_unknown (Reporter *self, const GraftNode *node, const GError *error)
{
  const char *domain = graft_node_get_domain (node);
  gboolean standard = (*domain == '\0' || g_str_equal (domain, "ai.onnx.ml")) && !is_vendor_operator (node);
  int opset = graft_graph_get_opset (node->graph, domain);
  GraftFinding **slot;

  if (is_fallback (node))
    graft_checker_add (
        self->checker, GRAFT_FINDING_UNKNOWN_OP, node, NULL,
        _ ("Replace it with standard operators, or export with an opset that covers it."),
        _ ("The exporter could not translate %s and left it as a fallback, which no ONNX runtime has."),
        graft_node_get_string (node, "operator", node->op_type));
  else if (standard && opset <= graft_schema_newest_opset (domain))
    graft_checker_add (self->checker, GRAFT_FINDING_UNKNOWN_OP, node, NULL,
                       _ ("Check its spelling and its domain, or replace it with standard operators."), "%s",
                       error->message);
  else if ((slot = claim (self, g_strdup_printf ("op %s %s", domain, node->op_type))) != NULL)
    {
      *slot = graft_checker_add (
          self->checker, GRAFT_FINDING_UNKNOWN_OP, node, NULL,
          _ ("The runtime has to provide it. Shapes after it are those stored in the file."),
          standard ? _ ("%s may be an operator of the domain %s that is newer than Graft, which can neither "
                        "check nor run it.")
                   : _ ("%s is a custom operator of the domain %s, which Graft can neither check nor run."),
          node->op_type, graft_domain_get_shown (domain));
      (*slot)->severity = GRAFT_SEVERITY_WARNING;
    }
}

static void
report_frozen (Reporter *self, const GraftNode *node, const GraftValue *culprit, const GError *error)
{
  const GraftShapes *shapes = self->checker->shapes;
  const char *advice = _ ("Compute the size from the input, or give the input that fixed size.");
  const GraftNode *spill = graft_node_find_batch_spill (shapes, node);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  if (!g_hash_table_add (self->frozen, (gpointer) (spill != NULL ? spill : node)))
    return;
  if (spill == NULL)
    {
      graft_checker_add (self->checker, GRAFT_FINDING_FROZEN_DIM, node, culprit, advice, "%s",
                         error->message);
      return;
    }
  before = graft_info_shape_to_string (graft_shapes_get (shapes, spill->inputs[0]));
  after = graft_info_shape_to_string (graft_shapes_get (shapes, spill->outputs[0]));
  graft_checker_add (self->checker, GRAFT_FINDING_FROZEN_DIM, spill, spill->inputs[1], advice,
                     _ ("The target shape fixes the first axis, so %s becomes %s, which “%s” cannot take."),
                     before, after, graft_node_get_label (node));
}

static gboolean
holds_without (const GraftShapes *shapes, const GraftNode *node, guint index, const GPtrArray *inputs)
{
  static const gint64 zero = 0;
  g_autofree GraftAttr *attrs = g_memdup2 (node->attrs, node->n_attrs * sizeof *attrs);
  g_autoptr (GPtrArray) outputs = NULL;
  GraftNode changed = *node;

  changed.attrs = attrs;
  if (attrs[index].type == GRAFT_ATTR_INT)
    attrs[index].ints = &zero;
  else
    attrs[index] = attrs[--changed.n_attrs];
  outputs = graft_infer_probe (shapes, &changed, inputs, NULL);
  return outputs != NULL;
}

/* Returns: (nullable): the attribute that makes @node fail whatever the sizes of its inputs are */
static const GraftAttr *
find_culpable_attr (const GraftShapes *shapes, const GraftNode *node)
{
  g_autoptr (GPtrArray) inputs = graft_infer_list_inputs (shapes, node);
  g_autoptr (GPtrArray) outputs = NULL;

  for (guint i = 0; i < inputs->len; i++)
    {
      g_autoptr (GraftInfo) known = inputs->pdata[i];

      inputs->pdata[i] = known == NULL                      ? NULL
                         : known->kind == GRAFT_KIND_TENSOR ? graft_info_new (known->dtype, known->rank, NULL)
                                                            : graft_info_ref (known);
    }
  if ((outputs = graft_infer_probe (shapes, node, inputs, NULL)) != NULL)
    return NULL;
  for (guint i = 0; i < node->n_attrs; i++)
    if (holds_without (shapes, node, i, inputs))
      return &node->attrs[i];
  return NULL;
}

/* Returns: whether the fault is one of an attribute's value */
static gboolean
report_attribute (Reporter *self, const GraftNode *node, const GError *error)
{
  const GraftAttr *attr =
      error->code == GRAFT_ERROR_SHAPE ? find_culpable_attr (self->checker->shapes, node) : NULL;
  g_autofree char *advice =
      attr != NULL ? g_strdup_printf (_ ("Correct the attribute “%s”, or give the input the axes that it was "
                                         "written for."),
                                      attr->name)
                   : NULL;
  GraftFinding *finding;

  if (attr == NULL && error->code != GRAFT_ERROR_ATTRIBUTE)
    return FALSE;
  finding = graft_checker_add (self->checker, GRAFT_FINDING_BAD_ATTRIBUTE, node, NULL, advice, "%s",
                               error->message);
  if (attr == NULL
      && (graft_schema_tolerates_node (node) || (graft_node_is (node, "Constant") && node->n_attrs > 1)))
    {
      finding->severity = GRAFT_SEVERITY_WARNING;
      graft_finding_extend (finding,
                            _ ("ONNX Runtime lets it pass, but Graft neither runs this node nor checks "
                               "the shapes after it."));
    }
  return TRUE;
}

static void
report_fault (Reporter *self, const GraftNode *node, const GraftFault *fault)
{
  static const struct
  {
    GraftError error;
    GraftFindingCode code;
    const char *advice;
  } plain[] = {
    { GRAFT_ERROR_NOT_IN_OPSET, GRAFT_FINDING_OP_NOT_IN_OPSET,
      N_ ("Use an opset that has the operator, or replace the node.") },
    { GRAFT_ERROR_UNDEFINED, GRAFT_FINDING_CYCLE, N_ ("ONNX has no recursion; use a Loop.") },
    { GRAFT_ERROR_ARITY, GRAFT_FINDING_BAD_ARITY },
    { GRAFT_ERROR_TYPE, GRAFT_FINDING_TYPE_MISMATCH },
    { GRAFT_ERROR_SHAPE, GRAFT_FINDING_SHAPE_MISMATCH,
      N_ ("Change the input, weight or attribute that brings in the wrong size.") },
    { GRAFT_ERROR_RUNTIME, GRAFT_FINDING_BAD_VALUE,
      N_ ("Every run fails here. Correct the constant, or the shape that it refers to.") },
  };
  const GraftValue *culprit = fault->input >= 0 ? graft_node_get_input (node, (guint) fault->input) : NULL;
  GraftFinding **slot;

  if (report_attribute (self, node, fault->error))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (plain); i++)
    if (fault->error->code == (int) plain[i].error)
      {
        graft_checker_add (self->checker, plain[i].code, node, culprit,
                           plain[i].advice != NULL ? _ (plain[i].advice) : NULL, "%s", fault->error->message)
            ->input = (guint) fault->input;
        return;
      }
  if (fault->error->code == GRAFT_ERROR_NO_OPSET)
    report_missing_import (self, node);
  else if (fault->error->code == GRAFT_ERROR_UNKNOWN_OP)
    report_unknown (self, node, fault->error);
  else if (fault->error->code == GRAFT_ERROR_FROZEN_DIM)
    report_frozen (self, node, culprit, fault->error);
  else if ((slot = claim (self, g_strdup (fault->error->message))) != NULL)
    *slot = graft_checker_add (self->checker, GRAFT_FINDING_NOT_CHECKED, node, NULL,
                               _ ("The model may well be sound, but Graft cannot vouch for this node."), "%s",
                               fault->error->message);
}

/* A call of a local function is no operator, so inference does not look at its import. */
static void
check_calls (Reporter *self)
{
  const GraftChecker *checker = self->checker;

  for (guint i = 0; checker->model->functions->len > 0 && i < checker->graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) checker->graphs->pdata[i])
      if (graft_model_find_function (checker->model, node) != NULL
          && graft_graph_get_opset (node->graph, graft_node_get_domain (node)) == 0)
        report_missing_import (self, node);
}

static void
report_faults (GraftChecker *checker, guint first)
{
  const GArray *faults = graft_shapes_get_faults (checker->shapes);
  g_autoptr (GHashTable) shared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) frozen = g_hash_table_new (NULL, NULL);
  Reporter reporter = { checker, shared, frozen };

  for (guint i = first; i < faults->len; i++)
    {
      const GraftFault *fault = &g_array_index (faults, GraftFault, i);
      const GraftNode *node = graft_model_get_node (checker->model, fault->node);

      if (node != NULL)
        report_fault (&reporter, node, fault);
    }
  if (checker->graphs != NULL)
    check_calls (&reporter);
  g_hash_table_foreach (shared, mention_others, NULL);
}

void
graft_check_nodes (GraftChecker *self)
{
  report_faults (self, 0);
}

void
graft_check_faults (const GraftModel *model, const GraftShapes *shapes, guint first, GPtrArray *findings)
{
  report_faults (&(GraftChecker){ model, shapes, NULL, findings }, first);
}
