#include "transform/compose/paste.h"

#include "line/address.h"
#include "line/words.h"
#include "transform/compose/import.h"
#include "transform/compose/model-word.h"

typedef struct
{
  GraftRequest *request;
  const GraftModel *part;
  GraftImport *import;
  GPtrArray *open_inputs; /* of the part */
  GraftNode *place;       /* nullable: an Identity where the part goes into an edge */
  GraftValue *after;      /* nullable */
  guint n_connected;
} Paste;

/* @ours: as the model had it before the line */
static gboolean
connect (Paste *self, GraftValue *theirs, GraftValue *ours, GError **error)
{
  if (self->place != NULL && ours == self->after)
    ours = self->place->inputs[0];
  if (self->place != NULL ? !graft_edit_check_read (self->place, ours, error)
                          : !graft_edit_check_visible (self->request->graph, ours, error))
    return FALSE;

  graft_import_bind (self->import, theirs, ours);
  g_ptr_array_remove (self->open_inputs, theirs);
  self->n_connected++;
  return TRUE;
}

static gboolean
connect_as_told (Paste *self, const char *word, GError **error)
{
  const char *sign = graft_word_find (word, '=');
  g_autofree char *left = sign != NULL ? g_strndup (word, sign - word) : NULL;
  GraftValue *theirs = left != NULL ? graft_address_find_value (self->part->graph, left, NULL) : NULL;
  GraftValue *ours;

  if (!g_ptr_array_find (self->open_inputs, theirs, NULL))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("“%s” is not INPUT=VALUE for an input of the pasted nodes."), word);
  ours = graft_address_find_value (self->request->graph, sign + 1, error);
  return ours != NULL && connect (self, theirs, ours, error);
}

/* Within one model, this makes a copy read what the original reads. */
static gboolean
connect_by_name (Paste *self, GraftValue *theirs)
{
  GraftValue *ours = graft_graph_find_value (self->request->graph, theirs->name);
  g_autoptr (GraftInfo) type = NULL;

  if (ours == NULL || !graft_value_is_defined (ours))
    return FALSE;
  type = graft_build_declared_type (graft_shapes_get (self->request->shapes, ours));
  return graft_info_same_type (type, graft_value_find_entry (theirs, GRAFT_ROLE_INPUT)->type)
         && connect (self, theirs, ours, NULL);
}

static gboolean
add_model_input (Paste *self, GraftValue *theirs, GError **error)
{
  GraftGraph *main_graph = self->request->model->graph;
  GraftValue *ours = graft_build_value (main_graph, theirs->name);

  if (graft_graph_get_function (self->request->graph) != NULL)
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("The pasted nodes read “%s”, which this function lacks. Select the value to paste after."),
        theirs->name);

  graft_graph_add_entry (main_graph, GRAFT_ROLE_INPUT, ours,
                         graft_value_find_entry (theirs, GRAFT_ROLE_INPUT)->type);
  graft_import_bind (self->import, theirs, ours);
  g_ptr_array_remove (self->open_inputs, theirs);
  graft_request_note (self->request, _ ("“%s” is a new input of the model."), ours->name);
  return TRUE;
}

static gboolean
find_place (Paste *self, GError **error)
{
  const char *word = graft_request_get_option (self->request, "--after", 0);
  g_autoptr (GPtrArray) none = g_ptr_array_new ();

  if (word == NULL)
    return TRUE;
  self->after = graft_address_find_value (self->request->graph, word, error);
  if (self->after == NULL)
    return FALSE;

  /* With several results it is not clear which the readers should get, so the part becomes a branch. */
  if (graft_graph_count (self->part->graph, GRAFT_ROLE_OUTPUT) != 1 || self->open_inputs->len == 0
      || self->after->graph != self->request->graph)
    return TRUE;
  self->place = graft_edit_insert (self->after, &(GraftReaders){ 0 },
                                   &(GraftNodeSpec){ "", "Identity", "", none }, error);
  return self->place != NULL;
}

static gboolean
connect_inputs (Paste *self, GError **error)
{
  for (guint i = 1; i < self->request->operands->len; i++)
    if (!connect_as_told (self, graft_request_get (self->request, i), error))
      return FALSE;
  if (self->after != NULL && self->open_inputs->len > 0
      && !connect (self, self->open_inputs->pdata[0], self->after, error))
    return FALSE;

  while (self->open_inputs->len > 0)
    if (!connect_by_name (self, self->open_inputs->pdata[0])
        && !add_model_input (self, self->open_inputs->pdata[0], error))
      return FALSE;
  return TRUE;
}

/* Only an output of the graph needs to keep the name that the place has. */
static void
take_place (GraftNode *place, GraftValue *result)
{
  GraftValue *output = place->outputs[0];

  if (graft_value_is_output (output) && result->producer != NULL)
    {
      graft_value_replace_uses (result, output);
      graft_node_set_output (result->producer, result->producer_index, output);
      graft_build_remove_entries (result, GRAFT_ROLE_VALUE_INFO);
    }
  else if (graft_value_is_output (output))
    {
      graft_node_set_input (place, 0, result);
      return;
    }
  else
    graft_value_replace_uses (output, result);
  graft_node_remove (place);
}

static void
connect_outputs (Paste *self)
{
  GraftGraph *graph = self->request->graph;
  gboolean stands_alone = self->n_connected == 0 && graph == graph->model->graph;

  if (self->place == NULL && !stands_alone)
    graft_request_note (self->request, _ ("The pasted nodes are a branch, whose results nothing reads yet."));
  for (guint i = 0; i < graft_graph_count (self->part->graph, GRAFT_ROLE_OUTPUT); i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (self->part->graph, GRAFT_ROLE_OUTPUT, i);
      GraftValue *result = graft_import_value (self->import, entry->value);

      if (self->place != NULL)
        take_place (self->place, result);
      else if (stands_alone)
        graft_graph_add_entry (graph, GRAFT_ROLE_OUTPUT, result, entry->type);
    }
}

gboolean
graft_paste (GraftRequest *request, GError **error)
{
  g_autoptr (GraftModel) given = graft_request_read_model (request, error);
  g_autoptr (GraftModel) part = NULL;
  g_autoptr (GraftImport) import = graft_import_new (request->graph);
  g_autoptr (GPtrArray) inputs = NULL;
  Paste self;
  guint count = 0;

  if (given != NULL)
    part =
        graft_model_dup_at_opset (given, graft_graph_get_opset (request->graph, ""),
                                  !graft_request_has_option (request, "--unverified"), request->job, error);
  if (part == NULL || !graft_import_opsets (request->graph, part, error))
    return FALSE;

  inputs = graft_model_list_inputs (part);
  self = (Paste){ request, part, import, inputs };
  if (!find_place (&self, error) || !connect_inputs (&self, error))
    return FALSE;

  GRAFT_FOR_EACH_NODE (node, part->graph)
    {
      GraftId id = graft_import_node (import, node)->id;

      request->added_node = request->added_node != 0 ? request->added_node : id;
      count += !graft_node_is (node, "Constant");
    }
  connect_outputs (&self);
  count = count > 0 ? count : part->graph->n_nodes;
  graft_request_describe (request, g_dngettext (GETTEXT_PACKAGE, "Paste %u node", "Paste %u nodes", count),
                          count);
  return TRUE;
}
