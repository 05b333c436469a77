#include "transform/batch/report.h"

#include <string.h>

#include "ops/schema/schema.h"
#include "tensor/convert.h"

#define MAX_SHOWN_ELEMENTS 8

static void
clear_input (gpointer input)
{
  g_free (((GraftBatchInput *) input)->name);
}

static void
clear_blocker (gpointer data)
{
  GraftBatchBlocker *blocker = data;

  g_free (blocker->label);
  g_free (blocker->op_type);
  g_free (blocker->reason);
  g_free (blocker->before);
  g_free (blocker->after);
}

GraftBatchReport *
graft_batch_report_new (void)
{
  GraftBatchReport *report = g_new0 (GraftBatchReport, 1);

  report->inputs = g_array_new (FALSE, TRUE, sizeof (GraftBatchInput));
  report->blockers = g_array_new (FALSE, TRUE, sizeof (GraftBatchBlocker));
  report->verified_sizes = g_array_new (FALSE, TRUE, sizeof (gint64));
  g_array_set_clear_func (report->inputs, clear_input);
  g_array_set_clear_func (report->blockers, clear_blocker);
  return report;
}

void
graft_batch_report_free (GraftBatchReport *report)
{
  g_array_unref (report->inputs);
  g_array_unref (report->blockers);
  g_array_unref (report->verified_sizes);
  g_free (report->unverified_reason);
  g_free (report);
}

void
graft_batch_report_set_inputs (GraftBatchReport *report, const GraftBatchPlan *plan)
{
  report->frozen_size = plan->frozen_size;
  g_array_set_size (report->inputs, 0);
  for (guint i = 0; i < plan->inputs->len; i++)
    {
      const GraftValue *value = plan->inputs->pdata[i];
      GraftPlace place = graft_batch_plan_get_place (plan, value);
      GraftBatchInput input = { g_strdup (value->name),
                                place.kind != GRAFT_PLACE_NONE ? place.axis : GRAFT_BATCH_NO_AXIS };

      g_array_append_val (report->inputs, input);
    }
}

static char *
dup_sizes_text (const GraftDim *sizes, int count)
{
  g_autoptr (GraftInfo) list = graft_info_new (GRAFT_DTYPE_UNKNOWN, count, sizes);

  return graft_info_shape_to_string (list);
}

/* Returns: (transfer full) (nullable): the elements of a short list */
static char *
dup_elements_text (const GraftInfo *info)
{
  GraftDim count = graft_info_count (info);
  GString *text;

  if ((info->tensor == NULL && info->elements == NULL) || info->rank > 1 || count.value > MAX_SHOWN_ELEMENTS)
    return NULL;
  text = g_string_new (info->rank > 0 ? "[" : "");
  for (gint64 i = 0; i < count.value; i++)
    {
      g_autofree char *element =
          info->tensor == NULL ? graft_dim_to_string (graft_info_get_element (info, i)) : NULL;

      g_string_append (text, i > 0 ? ", " : "");
      if (element != NULL)
        g_string_append (text, element);
      else
        graft_tensor_append_excerpt (info->tensor, i, text);
    }
  return g_string_free (g_string_append (text, info->rank > 0 ? "]" : ""), FALSE);
}

static const char *
get_input_name (const GraftMend *mend, guint input)
{
  const GraftSchema *schema = mend->node != NULL ? graft_schema_for_node (mend->node) : NULL;
  const GraftParamSchema *param = schema != NULL ? graft_schema_get_input (schema, input) : NULL;

  if (mend->node == NULL)
    return mend->value->name;
  return param != NULL ? param->name : _ ("sizes");
}

/* Returns: (transfer full): `name = [1, 2]` for a short list, else `name: [shape]` */
static char *
describe_info (const char *name, const GraftInfo *info)
{
  g_autofree char *elements = dup_elements_text (info);
  g_autofree char *shape = graft_info_shape_to_string (info);

  return elements != NULL ? g_strconcat (name, " = ", elements, NULL) : g_strconcat (name, ": ", shape, NULL);
}

static const char *
get_reason (const GraftBatchPlan *plan, const GraftMend *mend)
{
  switch (mend->kind)
    {
    case GRAFT_MEND_RESHAPE:
      return graft_node_is (mend->node, "Reshape") ? _ ("Its target shape fixes the batch.")
                                                   : _ ("It would drop or merge the batch axis.");
    case GRAFT_MEND_SIZES:
      return graft_node_is (mend->node, "Slice") ? _ ("Its bounds cut the batch at the frozen size.")
                                                 : _ ("Its sizes fix the batch.");
    case GRAFT_MEND_PIN:
      return _ ("It reads the batch size as a number, which would change each sample's result.");
    case GRAFT_MEND_REPEAT:
      if (mend->counts)
        return _ ("Its indices count the samples of the frozen batch.");
      return plan->frozen_size > 1 ? _ ("It reads a value that was repeated for the frozen batch.")
                                   : _ ("It needs a shared value once for each sample.");
    case GRAFT_MEND_MOVE:
      return _ ("It needs the batch on another axis.");
    case GRAFT_MEND_OFFSET:
      return _ ("Its indices reach only the first sample.");
    default:
      return _ ("Its axes would take in the batch.");
    }
}

/* Appends @text to a list of such, unless it is there already. */
static void
append_part (char **list, const char *separator, const char *text)
{
  char *old = *list;

  if (old != NULL && strstr (old, text) != NULL)
    return;
  *list = g_strconcat (old != NULL ? old : "", old != NULL ? separator : "", text, NULL);
  g_free (old);
}

static char *
describe_before (const GraftBatchPlan *plan, const GraftMend *mend)
{
  gboolean has_list = mend->value != NULL && mend->kind != GRAFT_MEND_AXES
                      && (mend->kind != GRAFT_MEND_RESHAPE || graft_node_is (mend->node, "Reshape"));

  if (!has_list)
    return g_strdup_printf (_ ("%s as exported"), mend->node->op_type);
  return describe_info (get_input_name (mend, mend->input), graft_shapes_get (plan->freed, mend->value));
}

GraftBatchBlocker *
graft_batch_report_begin_mend (GraftBatchReport *report, const GraftBatchPlan *plan, const GraftMend *mend,
                               const GraftNode *node, gboolean kept)
{
  GArray *blockers = report->blockers;
  g_autofree char *before = describe_before (plan, mend);
  GraftBatchBlocker *blocker;

  if (blockers->len == 0 || node == NULL
      || g_array_index (blockers, GraftBatchBlocker, blockers->len - 1).node != node->id)
    g_array_append_vals (
        blockers,
        &(GraftBatchBlocker){
            .node = node != NULL ? node->id : 0,
            .label = g_strdup (node != NULL ? graft_node_get_label (node) : mend->value->name),
            .op_type = g_strdup (node != NULL ? node->op_type : _ ("Output")),
            .kept = kept,
        },
        1);
  blocker = &g_array_index (blockers, GraftBatchBlocker, blockers->len - 1);
  append_part (&blocker->reason, " ", get_reason (plan, mend));
  append_part (&blocker->before, "; ", before);
  return blocker;
}

static char *
describe_after (const GraftBuilder *builder, const GraftMend *mend)
{
  gboolean became_scales =
      mend->kind == GRAFT_MEND_SIZES && mend->value != NULL && mend->input >= mend->node->n_inputs;
  guint input = mend->input - became_scales;
  const GraftValue *value =
      mend->node != NULL ? graft_node_get_input (mend->node, input) : mend->output->value;
  g_autoptr (GraftWeight) weight =
      value != NULL && mend->kind != GRAFT_MEND_AXES ? graft_value_dup_constant (value) : NULL;
  g_autoptr (GraftTensor) tensor = weight != NULL ? graft_weight_load (weight, NULL) : NULL;
  g_autoptr (GraftInfo) info = tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL;
  const char *name = mend->kind == GRAFT_MEND_AXES ? "axes" : get_input_name (mend, input);
  GraftDims dims;

  if (info != NULL)
    return describe_info (name, info);
  if (mend->kind == GRAFT_MEND_PIN)
    return describe_info (name, graft_shapes_get (builder->plan->frozen, mend->value));
  if (mend->sizes != NULL && mend->kind != GRAFT_MEND_OFFSET)
    {
      g_autofree char *sizes = dup_sizes_text ((const GraftDim *) mend->sizes->data, (int) mend->sizes->len);

      return g_strconcat (name, " = ", sizes, NULL);
    }
  dims = graft_batch_plan_get_dims (builder->plan, mend->value, mend->to);
  for (int i = 0; i < dims.rank; i++)
    dims.dims[i] = graft_builder_bind (builder, dims.dims[i]);
  info = graft_info_new (GRAFT_DTYPE_UNKNOWN, dims.rank, dims.dims);
  return describe_info (name, info);
}

void
graft_batch_report_end_mend (GraftBatchBlocker *blocker, const GraftBuilder *builder, const GraftMend *mend)
{
  g_autofree char *after = blocker->kept ? g_strdup (_ ("left as it is")) : describe_after (builder, mend);
  g_autofree char *with_nodes =
      builder->added->len > 0 ? g_strdup_printf (_ ("%s (adds %s)"), after, builder->added->str) : NULL;

  append_part (&blocker->after, "; ", with_nodes != NULL ? with_nodes : after);
}

char *
graft_batch_report_dup_verdict (const GraftBatchReport *report)
{
  g_autoptr (GString) sizes = g_string_new (NULL);

  if (report->only_declared)
    return g_strdup (
        _ ("The batch is dynamic already, so only the declared sizes change. The model was not run."));
  if (!report->verified)
    return g_strdup_printf (_ ("Not verified: %s"), report->unverified_reason != NULL
                                                        ? report->unverified_reason
                                                        : _ ("the model was not run"));
  for (guint i = 0; i < report->verified_sizes->len; i++)
    g_string_append_printf (sizes, "%s%" G_GINT64_FORMAT, i > 0 ? ", " : "",
                            g_array_index (report->verified_sizes, gint64, i));
  return g_strdup_printf (
      _ ("Verified at batch %s: each sample gives what the original gives for it alone, with a "
         "largest error of %.2g."),
      sizes->str, report->max_error);
}

char *
graft_batch_report_to_string (const GraftBatchReport *report)
{
  GString *text = g_string_new (NULL);
  g_autofree char *verdict = graft_batch_report_dup_verdict (report);

  for (guint i = 0; i < report->inputs->len; i++)
    {
      const GraftBatchInput *input = &g_array_index (report->inputs, GraftBatchInput, i);

      if (input->axis == GRAFT_BATCH_NO_AXIS)
        g_string_append_printf (text, _ ("Input “%s” has no batch.\n"), input->name);
      else
        g_string_append_printf (text, _ ("Input “%s” has the batch on axis %d.\n"), input->name, input->axis);
    }
  if (report->n_inlined > 0)
    g_string_append_printf (text, _ ("Function calls and constant branches opened up: %u\n"),
                            report->n_inlined);
  for (guint i = 0; i < report->blockers->len; i++)
    {
      const GraftBatchBlocker *blocker = &g_array_index (report->blockers, GraftBatchBlocker, i);

      g_string_append_printf (text, "%s (%s): %s\n    %s  →  %s\n", blocker->label, blocker->op_type,
                              blocker->reason, blocker->before, blocker->after);
    }
  g_string_append_printf (text, "%s\n", verdict);
  return g_string_free (text, FALSE);
}
