#include "transform/batch/report.h"

#include <string.h>

#include "line/line.h"
#include "model/stored.h"
#include "ops/schema/schema.h"
#include "tensor/convert.h"

#define MAX_SHOWN_ELEMENTS 8

static void
add_input (GraftReport *report, const GraftBatchPlan *plan, const GraftValue *value)
{
  GraftPlace place = graft_batch_plan_get_place (plan, value);
  const GraftInfo *type = graft_value_find_entry (value, GRAFT_ROLE_INPUT)->type;
  g_autofree char *word = graft_line_value_word (value);
  g_autofree char *title = g_strdup_printf (_ ("The batch of “%s”"), value->name);
  g_autofree char *none = g_strconcat (word, "=none", NULL);
  GraftChoice *choice = graft_report_add_choice (report, word, title, 0);

  graft_choice_add_answer (choice, _ ("none"), "--axis", none, place.kind == GRAFT_PLACE_NONE);
  for (int axis = 0; axis < MAX (type->rank, place.kind != GRAFT_PLACE_NONE ? place.axis + 1 : 0); axis++)
    {
      g_autofree char *label = g_strdup_printf (_ ("axis %d"), axis);
      g_autofree char *option = g_strdup_printf ("%s=%d", word, axis);

      graft_choice_add_answer (choice, label, "--axis", option,
                               place.kind != GRAFT_PLACE_NONE && place.axis == axis);
    }
}

void
graft_batch_report_add_inputs (GraftReport *report, const GraftBatchPlan *plan)
{
  g_ptr_array_set_size (report->choices, 0);
  for (guint i = 0; i < plan->inputs->len; i++)
    add_input (report, plan, plan->inputs->pdata[i]);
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
    case GRAFT_MEND_REBASE:
      return _ ("Its indices would count through the whole batch.");
    case GRAFT_MEND_LOOP:
      return _ ("It cannot keep the samples of a batch apart.");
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
  gboolean has_list = mend->value != NULL && mend->kind != GRAFT_MEND_AXES && mend->kind != GRAFT_MEND_LOOP
                      && mend->kind != GRAFT_MEND_REBASE
                      && (mend->kind != GRAFT_MEND_RESHAPE || graft_node_is (mend->node, "Reshape"));

  if (!has_list)
    return g_strdup_printf (_ ("%s as exported"), mend->node->op_type);
  return describe_info (get_input_name (mend, mend->input), graft_shapes_get (plan->freed, mend->value));
}

GraftNodeChange *
graft_batch_report_begin_mend (GraftReport *report, const GraftBatchPlan *plan, const GraftMend *mend,
                               const GraftNode *node, gboolean kept)
{
  GPtrArray *changes = report->changes;
  g_autofree char *before = describe_before (plan, mend);
  g_autofree char *word =
      node != NULL && node->graph == plan->model->graph ? graft_line_node_word (node) : NULL;
  GraftNodeChange *blocker = changes->len > 0 ? changes->pdata[changes->len - 1] : NULL;

  if (blocker == NULL || node == NULL || blocker->node != node->id)
    blocker = graft_report_add_change (report, node, "%s", get_reason (plan, mend));
  if (word != NULL)
    graft_node_change_set_skip (blocker, "--keep", word, kept);
  append_part (&blocker->reason, " ", get_reason (plan, mend));
  append_part (&blocker->before, "; ", before);
  return blocker;
}

static char *
describe_after (const GraftMender *mender, const GraftMend *mend)
{
  gboolean became_scales =
      mend->kind == GRAFT_MEND_SIZES && mend->value != NULL && mend->input >= mend->node->n_inputs;
  guint input = mend->input - became_scales;
  const GraftValue *value =
      mend->node != NULL ? graft_node_get_input (mend->node, input) : mend->output->value;
  g_autoptr (GraftTensor) tensor = mend->kind != GRAFT_MEND_AXES ? graft_value_load_stored (value) : NULL;
  g_autoptr (GraftInfo) info = tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL;
  const char *name = mend->kind == GRAFT_MEND_AXES ? "axes" : get_input_name (mend, input);
  GraftDims dims;

  if (info != NULL)
    return describe_info (name, info);
  if (mend->kind == GRAFT_MEND_PIN)
    return describe_info (name, graft_shapes_get (mender->plan->frozen, mend->value));
  if (mend->sizes != NULL && mend->kind != GRAFT_MEND_OFFSET)
    {
      g_autofree char *sizes = dup_sizes_text ((const GraftDim *) mend->sizes->data, (int) mend->sizes->len);

      return g_strconcat (name, " = ", sizes, NULL);
    }
  dims = graft_batch_plan_get_dims (mender->plan, mend->value, mend->to);
  for (int i = 0; i < dims.rank; i++)
    dims.dims[i] = graft_mender_bind (mender, dims.dims[i]);
  info = graft_info_new (GRAFT_DTYPE_UNKNOWN, dims.rank, dims.dims);
  return describe_info (name, info);
}

static char *
describe_outcome (const GraftMender *mender, const GraftMend *mend)
{
  if (mend->kind == GRAFT_MEND_REBASE)
    return g_strdup (_ ("indices counted within each sample"));
  if (mend->kind == GRAFT_MEND_LOOP)
    return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "a Scan runs %u node on each sample",
                                         "a Scan runs %u nodes on each sample", mend->nodes->len),
                            mend->nodes->len);
  return describe_after (mender, mend);
}

void
graft_batch_report_end_mend (GraftNodeChange *blocker, const GraftMender *mender, const GraftMend *mend)
{
  g_autofree char *after =
      blocker->skipped ? g_strdup (_ ("left as it is")) : describe_outcome (mender, mend);
  g_autoptr (GString) added = g_string_new (NULL);
  g_autofree char *with_nodes = NULL;

  for (guint i = 0; i < mender->b->added->len; i++)
    g_string_append_printf (added, "%s%s", i > 0 ? ", " : "",
                            ((GraftNode *) mender->b->added->pdata[i])->op_type);
  with_nodes = added->len > 0 ? g_strdup_printf (_ ("%s (adds %s)"), after, added->str) : NULL;
  append_part (&blocker->after, "; ", with_nodes != NULL ? with_nodes : after);
}
