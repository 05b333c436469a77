/* The lines about the model as a whole that leave its computation alone. */
#include "recipe/verbs.h"

static const char **
find_text_field (GraftModel *model, const char *field)
{
  const struct
  {
    const char *name;
    const char **text;
  } fields[] = {
    { "doc", &model->doc },
    { "domain", &model->domain },
    { "graph-name", &model->graph->name },
    { "producer-name", &model->producer_name },
    { "producer-version", &model->producer_version },
  };

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (g_str_equal (fields[i].name, field))
      return fields[i].text;
  return NULL;
}

static gboolean
set_model (GraftRequest *request, GError **error)
{
  GraftModel *model = request->model;
  const char *field = graft_request_get (request, 0);
  const char **slot = find_text_field (model, field);
  g_autofree char *text = graft_request_dup_name (request, 1);

  graft_request_describe (request, _ ("Set the model's %s to “%s”"), field, text);
  if (g_str_equal (field, "ir-version"))
    return graft_request_get_int (request, 1, 1, G_MAXINT, &model->ir_version, error);
  if (g_str_equal (field, "model-version"))
    return graft_request_get_int (request, 1, 0, G_MAXINT64, &model->model_version, error);
  if (slot == NULL)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("A model has no field “%s”. It has: %s."), field,
                       "doc, domain, graph-name, ir-version, model-version, producer-name, producer-version");

  *slot = graft_model_intern (model, text);
  return TRUE;
}

static int
find_metadata (const GraftModel *model, const char *key)
{
  for (guint i = 0; i < model->metadata->len; i++)
    if (g_str_equal (g_array_index (model->metadata, GraftProperty, i).key, key))
      return i;
  return -1;
}

static gboolean
set_metadata (GraftRequest *request, GError **error)
{
  GraftModel *model = request->model;
  g_autofree char *key = graft_request_dup_name (request, 0);
  g_autofree char *text = graft_request_dup_name (request, 1);
  GraftProperty property = { graft_model_intern (model, key), graft_model_intern (model, text) };

  if (*key == '\0')
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("Metadata needs a key."));

  if (find_metadata (model, key) < 0)
    g_array_append_val (model->metadata, property);
  /* Of a key that is there twice, some readers take the first and others the last. */
  for (guint i = 0; i < model->metadata->len; i++)
    if (g_str_equal (g_array_index (model->metadata, GraftProperty, i).key, key))
      g_array_index (model->metadata, GraftProperty, i) = property;
  graft_request_describe (request, _ ("Set the metadata “%s” to “%s”"), key, text);
  return TRUE;
}

static gboolean
unset_metadata (GraftRequest *request, GError **error)
{
  g_autofree char *key = graft_request_dup_name (request, 0);
  int index = find_metadata (request->model, key);

  if (index < 0)
    return graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("The model has no metadata “%s”."), key);

  g_array_remove_index (request->model->metadata, index);
  graft_request_describe (request, _ ("Remove the metadata “%s”"), key);
  return TRUE;
}

static gboolean
import_opset (GraftRequest *request, GError **error)
{
  g_autofree char *typed = graft_request_dup_name (request, 0);
  const char *domain = graft_domain_get_plain (typed);
  gint64 version;

  if (!graft_request_get_int (request, 1, 1, G_MAXINT, &version, error))
    return FALSE;

  if (*domain == '\0' && graft_graph_get_opset (request->model->graph, "") != 0)
    graft_request_note (request, _ ("Only the opset's number changed. set-opset also converts the nodes."));
  graft_model_set_opset (request->model, domain, version);
  graft_request_describe (request, _ ("Import version %d of %s"), (int) version,
                          graft_domain_get_shown (domain));
  return TRUE;
}

static gboolean
prune (GraftRequest *request, GError **error)
{
  guint count = graft_build_prune_model (request->model);

  graft_request_describe (request,
                          g_dngettext (GETTEXT_PACKAGE, "Remove %u node or tensor that no output needs",
                                       "Remove %u nodes and tensors that no output needs", count),
                          count);
  return TRUE;
}

static gboolean
store_shapes (GraftRequest *request, GError **error)
{
  graft_build_store_shapes (request->model, request->shapes);
  graft_request_describe (request, _ ("Store every shape in the model"));
  return TRUE;
}

#define TEXT_ONLY (GRAFT_VERB_WHOLE_MODEL | GRAFT_VERB_NO_SHAPES)

const GraftVerb graft_model_verbs[] = {
  { "set-model", "FIELD TEXT", set_model, GRAFT_VERB_WHOLE_MODEL | GRAFT_VERB_TAKES_REST },
  { "set-metadata", "KEY TEXT", set_metadata, TEXT_ONLY | GRAFT_VERB_TAKES_REST },
  { "unset-metadata", "KEY", unset_metadata, TEXT_ONLY },
  { "import-opset", "DOMAIN VERSION", import_opset, GRAFT_VERB_WHOLE_MODEL },
  { "prune", "", prune, GRAFT_VERB_WHOLE_MODEL },
  { "store-shapes", "", store_shapes, TEXT_ONLY },
  { NULL },
};
