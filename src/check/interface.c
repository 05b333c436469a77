#include "check/interface.h"

#include "check/checker.h"
#include "ops/op.h"

gboolean
graft_entry_is_interface (const GraftEntry *entry)
{
  return entry->graph == entry->graph->model->graph
         && (entry->role == GRAFT_ROLE_INPUT || entry->role == GRAFT_ROLE_OUTPUT);
}

static gboolean
lacks_element_type (const GraftInfo *type)
{
  if (type->kind == GRAFT_KIND_TENSOR)
    return type->dtype == GRAFT_DTYPE_UNKNOWN;
  return type->kind != GRAFT_KIND_UNKNOWN && (type->item == NULL || lacks_element_type (type->item));
}

/* ONNX Runtime makes a Loop's counter, and a condition that it is not given, in the declared shape. */
static gboolean
is_made_by_loop (const GraftEntry *entry)
{
  const GraftGraph *body = entry->graph;

  return entry->role == GRAFT_ROLE_INPUT && graft_node_is (body->owner, "Loop")
         && (entry == graft_graph_get_entry (body, GRAFT_ROLE_INPUT, 0)
             || (entry == graft_graph_get_entry (body, GRAFT_ROLE_INPUT, 1)
                 && graft_node_get_input (body->owner, 1) == NULL));
}

gboolean
graft_entry_lacks_type (const GraftEntry *entry)
{
  const GraftInfo *type = entry->type;

  return lacks_element_type (type)
         || ((graft_entry_is_interface (entry) || is_made_by_loop (entry))
             && (type->kind == GRAFT_KIND_UNKNOWN || (type->kind == GRAFT_KIND_TENSOR && type->rank < 0)));
}

static GraftFinding *
report_missing_type (GraftChecker *self, const GraftEntry *entry)
{
  const GraftValue *value = entry->value;
  gboolean untyped = entry->type->kind == GRAFT_KIND_UNKNOWN;
  GraftFinding *finding;

  if (lacks_element_type (entry->type))
    return graft_checker_add (self, GRAFT_FINDING_MISSING_TYPE, value->producer, value,
                              _ ("Declare its type."), _ ("“%s” is declared without a valid element type."),
                              value->name);
  if (is_made_by_loop (entry))
    return graft_checker_add (self, GRAFT_FINDING_MISSING_TYPE, entry->graph->owner, value,
                              _ ("Declare its type."), _ ("“%s” is declared without a shape."), value->name);
  finding = graft_checker_add (
      self, GRAFT_FINDING_MISSING_TYPE, value->producer, value,
      untyped ? _ ("Declare its type.") : _ ("Declare its shape; ONNX’s checker insists on it."),
      untyped ? _ ("“%s” is declared without a type.") : _ ("“%s” is declared without a shape."),
      value->name);
  if (!untyped || entry->role == GRAFT_ROLE_OUTPUT)
    finding->severity = GRAFT_SEVERITY_WARNING;
  return finding;
}

/* A tool that stores one intermediate shape without a type stores them all so. */
static void
check_types (GraftChecker *self)
{
  gboolean inner_seen = FALSE;

  for (guint g = 0; g < self->graphs->len; g++)
    for (GraftRole role = 0; role < GRAFT_ROLE_INITIALIZER; role++)
      for (guint i = 0; i < graft_graph_count (self->graphs->pdata[g], role); i++)
        {
          const GraftEntry *entry = graft_graph_get_entry (self->graphs->pdata[g], role, i);

          if (!graft_entry_lacks_type (entry) || !graft_value_is_defined (entry->value)
              || (inner_seen && !graft_entry_is_interface (entry)))
            continue;
          inner_seen |= !graft_entry_is_interface (entry);
          report_missing_type (self, entry);
        }
}

static void
check_repeated_outputs (GraftChecker *self, const GraftGraph *graph)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    {
      GraftValue *value = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i)->value;
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, value)) + 1;

      g_hash_table_insert (counts, value, GUINT_TO_POINTER (count));
      if (count == 2)
        graft_checker_add (self, GRAFT_FINDING_DUPLICATE_OUTPUT, value->producer, value,
                           _ ("Give the repeat a name of its own, or remove it."),
                           _ ("“%s” is listed as an output more than once. Callers that go by name get it "
                              "only once."),
                           value->name);
    }
}

static gboolean
is_read_as_weight (const GraftValue *value)
{
  for (guint i = 0; i < value->n_uses; i++)
    {
      const GraftOp *op = graft_op_for_node (value->uses[i].node);
      GraftInputRole role = graft_op_get_input_trait (op, value->uses[i].index)->role;

      if (role == GRAFT_INPUT_WEIGHTS || role == GRAFT_INPUT_BIAS
          || (op != NULL && value->uses[i].index > 0
              && (op->axes == GRAFT_AXES_PER_CHANNEL || op->axes == GRAFT_AXES_LAYER_NORM)))
        return TRUE;
    }
  return FALSE;
}

/* An initializer may also be the default of an input that callers are meant to set. Those are told from
 * an exporter's habit by there being weights among them, and no initializer left out. */
GPtrArray *
graft_model_list_weight_inputs (const GraftModel *model)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new ();
  g_autoptr (GPtrArray) weights = g_ptr_array_new ();

  for (guint i = 0; model->ir_version >= GRAFT_IR_FREE_INITIALIZERS
                    && i < graft_graph_count (model->graph, GRAFT_ROLE_INPUT);
       i++)
    {
      GraftEntry *input = graft_graph_get_entry (model->graph, GRAFT_ROLE_INPUT, i);

      if (graft_value_find_entry (input->value, GRAFT_ROLE_INITIALIZER) == NULL)
        continue;
      g_ptr_array_add (all, input);
      if (is_read_as_weight (input->value))
        g_ptr_array_add (weights, input);
    }
  return weights->len > 0 && all->len == graft_graph_count (model->graph, GRAFT_ROLE_INITIALIZER)
             ? g_steal_pointer (&all)
             : g_steal_pointer (&weights);
}

static void
check_weight_inputs (GraftChecker *self)
{
  g_autoptr (GPtrArray) listed = graft_model_list_weight_inputs (self->model);
  const GraftValue *first = listed->len > 0 ? ((GraftEntry *) listed->pdata[0])->value : NULL;

  if (first != NULL)
    graft_checker_add (self, GRAFT_FINDING_WEIGHTS_AS_INPUTS, NULL, first,
                       _ ("Unless callers replace them, take them off the inputs: runtimes optimise only "
                          "what is constant."),
                       g_dngettext (GETTEXT_PACKAGE, "%u initializer, “%s”, is listed as an input too.",
                                    "%u initializers, from “%s” on, are listed as inputs too.", listed->len),
                       listed->len, first->name);
}

void
graft_check_interface (GraftChecker *self)
{
  check_types (self);
  for (guint i = 0; i < self->graphs->len; i++)
    if (((GraftGraph *) self->graphs->pdata[i])->owner == NULL)
      check_repeated_outputs (self, self->graphs->pdata[i]);
  check_weight_inputs (self);
}
