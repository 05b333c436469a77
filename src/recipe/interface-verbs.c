/* The lines about a graph's inputs, outputs, names and declared types. */
#include "edit/expose.h"
#include "edit/extract.h"
#include "edit/interface.h"
#include "edit/reorder.h"
#include "line/dims-word.h"
#include "recipe/verbs.h"

static GraftInfo *
parse_type (GraftRequest *request, const char *name, GraftDType dtype, guint index, GError **error)
{
  const char *word = graft_request_get (request, index);
  GraftInfo *type = graft_dims_word_parse (request->model, name, dtype, word, error);

  /* `batch 3 8 8` is a name and `3*8*8` a product, but both are more likely meant as shapes. */
  if (type != NULL && type->rank == 1 && g_utf8_validate (word, -1, NULL)
      && g_regex_match_simple ("([\\s;xX*]{1,3}-?[0-9]{1,20}){2}[])]?$", word, 0, 0))
    graft_request_note (request, _ ("“%s” was read as a single size. For several, put commas between them."),
                        word);
  return type;
}

/* Returns: (transfer full) (nullable): a copy of what holds for the value that the line is about */
static GraftInfo *
dup_tensor_type (const GraftRequest *request, GraftValue **value, GError **error)
{
  const GraftInfo *type;
  g_autofree char *text = NULL;

  *value = graft_request_get_value (request, 0, error);
  if (*value == NULL)
    return NULL;

  type = graft_edit_get_type (*value, request->shapes);
  if (type->kind == GRAFT_KIND_TENSOR || type->kind == GRAFT_KIND_UNKNOWN)
    return graft_info_new (type->dtype, type->rank, type->dims);

  text = graft_info_to_string (type);
  graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is not a tensor but %s."), (*value)->name, text);
  return NULL;
}

static gboolean
declare_shape (GraftRequest *request, GraftValue *value, const GraftInfo *type, GError **error)
{
  g_autofree char *text = graft_info_shape_to_string (type);

  if (type->dtype == GRAFT_DTYPE_UNKNOWN)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The type of “%s” is not known. Set that first."),
                       value->name);

  graft_request_describe (request, _ ("Set the shape of “%s” to %s"), value->name, text);
  return graft_edit_declare (value, type, error);
}

static gboolean
set_shape (GraftRequest *request, GError **error)
{
  GraftValue *value;
  g_autoptr (GraftInfo) former = dup_tensor_type (request, &value, error);
  g_autoptr (GraftInfo) type =
      former != NULL ? parse_type (request, value->name, former->dtype, 1, error) : NULL;

  return type != NULL && declare_shape (request, value, type, error);
}

static gboolean
set_dim (GraftRequest *request, GError **error)
{
  GraftValue *value;
  g_autoptr (GraftInfo) type = dup_tensor_type (request, &value, error);
  gint64 axis;

  if (type == NULL || !graft_request_get_int (request, 1, -GRAFT_MAX_RANK, GRAFT_MAX_RANK, &axis, error))
    return FALSE;
  if (type->rank < 0)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The rank of “%s” is not known. Set its whole shape."),
                       value->name);
  if (axis < -type->rank || axis >= type->rank)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” has no axis %d. It has %d, counted from 0."),
                       value->name, (int) axis, type->rank);

  axis += axis < 0 ? type->rank : 0;
  return graft_dim_word_parse (request->model, value->name, axis, graft_request_get (request, 2),
                               &type->dims[axis], error)
         && declare_shape (request, value, type, error);
}

static gboolean
set_type (GraftRequest *request, GError **error)
{
  GraftValue *value;
  g_autoptr (GraftInfo) type = dup_tensor_type (request, &value, error);

  if (type == NULL || !graft_request_get_dtype (request, 1, &type->dtype, error))
    return FALSE;

  graft_request_describe (request, _ ("Set the type of “%s” to %s"), value->name,
                          graft_dtype_name (type->dtype));
  return graft_edit_declare (value, type, error);
}

static gboolean
rename_value (GraftRequest *request, GError **error)
{
  GraftValue *value = graft_request_get_value (request, 0, error);
  g_autofree char *name = graft_request_dup_name (request, 1);
  g_autoptr (GPtrArray) namesakes = graft_model_list_values_named (request->model, name);

  if (value == NULL)
    return FALSE;

  /* A namesake may be joined with it, and an input's open sizes are named after it. */
  request->only_renamed = namesakes->len == 0 && graft_value_find_entry (value, GRAFT_ROLE_INPUT) == NULL;
  graft_request_describe (request, _ ("Rename “%s” to “%s”"), value->name, name);
  return graft_edit_rename_value (value, name, error);
}

static gboolean
add_input (GraftRequest *request, GError **error)
{
  g_autofree char *name = graft_request_dup_name (request, 0);
  g_autoptr (GraftInfo) type = NULL;
  GraftDType dtype;

  if (!graft_request_get_dtype (request, 1, &dtype, error)
      || (type = parse_type (request, name, dtype, 2, error)) == NULL)
    return FALSE;

  graft_request_describe (request, _ ("Add the input “%s”"), name);
  return graft_edit_add_input (request->graph, name, request->graph->function == NULL ? type : NULL, error);
}

/* Warns if taking @value to @position shifts others in an inner graph, whose caller goes by position. */
static void
note_shift (GraftRequest *request, GraftRole role, const GraftValue *value, guint position)
{
  const GraftGraph *graph = request->graph;

  if (graph == request->model->graph || position >= graft_graph_count (graph, role)
      || graft_graph_get_entry (graph, role, position)->value == value)
    return;
  graft_request_note (request,
                      role == GRAFT_ROLE_INPUT ? _ ("Inputs of “%s” changed position, and now get other "
                                                    "values from what calls the graph. Results may differ.")
                                               : _ ("Outputs of “%s” changed position, and now give other "
                                                    "values to what calls the graph. Results may differ."),
                      graph->function != NULL ? graph->function->name : graft_node_get_label (graph->owner));
}

static gboolean
remove_input (GraftRequest *request, GError **error)
{
  GraftValue *value = graft_request_get_value (request, 0, error);

  if (value == NULL)
    return FALSE;

  graft_request_describe (request, _ ("Remove the input “%s”"), value->name);
  note_shift (request, GRAFT_ROLE_INPUT, value, graft_graph_count (request->graph, GRAFT_ROLE_INPUT) - 1);
  return graft_edit_remove_input (request->graph, value, error);
}

static gboolean
add_output (GraftRequest *request, GError **error)
{
  GraftValue *value = graft_request_get_value (request, 0, error);
  g_autofree char *name = graft_request_dup_name (request, 1);
  gboolean to_model = graft_request_has_option (request, "--to-model");
  const GraftGraph *graph = to_model ? request->model->graph : request->graph;
  const GraftEntry *added;

  if (value == NULL
      || !(to_model ? graft_edit_expose (value, name, request->report, error)
                    : graft_edit_add_output (request->graph, value, name, request->shapes, error)))
    return FALSE;

  added = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, graft_graph_count (graph, GRAFT_ROLE_OUTPUT) - 1);
  if (graph == request->model->graph && added->type->item == NULL && added->type->rank < 0)
    graft_request_note (request, _ ("The shape of the output “%s” is not known. Declare it if you know it."),
                        added->value->name);
  if (graft_node_is (graph->owner, "If")
      && graph->owner->n_outputs < graft_graph_count (graph, GRAFT_ROLE_OUTPUT))
    graft_request_note (request,
                        _ ("The other branch of “%s” needs one more output too. With --to-model, this line "
                           "sees to that."),
                        graft_node_get_label (graph->owner));
  graft_request_describe (request, _ ("Add the output “%s”"), added->value->name);
  return TRUE;
}

static gboolean
remove_output (GraftRequest *request, GError **error)
{
  GraftValue *value = graft_request_get_value (request, 0, error);

  if (value == NULL)
    return FALSE;

  graft_request_describe (request, _ ("Remove the output “%s”"), value->name);
  note_shift (request, GRAFT_ROLE_OUTPUT, value, graft_graph_count (request->graph, GRAFT_ROLE_OUTPUT) - 1);
  return graft_edit_remove_output (request->graph, value, error);
}

static gboolean
move (GraftRequest *request, GraftRole role, GError **error)
{
  GraftValue *value = graft_request_get_value (request, 0, error);
  gboolean with_callers = !graft_request_has_option (request, "--alone");
  GraftEntry *entry;
  gint64 position;

  if (value == NULL || !graft_request_get_int (request, 1, 0, G_MAXINT, &position, error)
      || (entry = graft_edit_require_entry (request->graph, role, value, error)) == NULL)
    return FALSE;

  if (!with_callers && graft_request_has_option (request, "--with-callers"))
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("Give --with-callers or --alone, not both."));
  if (!with_callers)
    note_shift (request, role, value, position);
  graft_request_describe (request,
                          role == GRAFT_ROLE_INPUT ? _ ("Move the input “%s” to position %d")
                                                   : _ ("Move the output “%s” to position %d"),
                          value->name, (int) position);
  return graft_edit_move (entry, position, with_callers, error);
}

static gboolean
move_input (GraftRequest *request, GError **error)
{
  return move (request, GRAFT_ROLE_INPUT, error);
}

static gboolean
move_output (GraftRequest *request, GError **error)
{
  return move (request, GRAFT_ROLE_OUTPUT, error);
}

static gboolean
read_distinct_values (const GraftRequest *request, guint index, GPtrArray *values, GError **error)
{
  if (!graft_request_add_values (request, graft_request_get (request, index), values, error))
    return FALSE;

  for (guint i = 0, first; i < values->len; i++)
    if (values->pdata[i] == NULL || (g_ptr_array_find (values, values->pdata[i], &first) && first < i))
      return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The list “%s” has an empty or repeated name."),
                         graft_request_get (request, index));
  return TRUE;
}

static gboolean
extract (GraftRequest *request, GError **error)
{
  g_autoptr (GPtrArray) from = g_ptr_array_new ();
  g_autoptr (GPtrArray) to = g_ptr_array_new ();
  g_autofree char *names = graft_request_dup_name (request, 1);

  if (!read_distinct_values (request, 0, from, error) || !read_distinct_values (request, 1, to, error))
    return FALSE;
  if (to->len == 0)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("Name at least one value for the part to end in."));

  graft_request_describe (request, _ ("Keep only the part that ends in “%s”"), names);
  return graft_edit_extract (request->graph, from, to, request->shapes, request->report, error);
}

const GraftVerb graft_interface_verbs[] = {
  { "set-shape", "VALUE DIMS", set_shape, GRAFT_VERB_TAKES_REST },
  { "set-dim", "VALUE AXIS DIM", set_dim },
  { "set-type", "VALUE TYPE", set_type },
  { "rename", "VALUE NEW", rename_value },
  { "add-input", "NAME TYPE DIMS", add_input, GRAFT_VERB_TAKES_REST },
  { "remove-input", "VALUE", remove_input },
  { "move-input", "VALUE POSITION [--with-callers] [--alone]", move_input },
  { "add-output", "VALUE [NAME] [--to-model]", add_output },
  { "remove-output", "VALUE", remove_output },
  { "move-output", "VALUE POSITION [--with-callers] [--alone]", move_output },
  { "extract", "FROM TO", extract },
  { NULL },
};
