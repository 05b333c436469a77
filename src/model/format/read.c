/* Builds a model from a file's messages. */
#include "model/format/annotations.h"
#include "model/format/attr-kind.h"
#include "model/format/sniff.h"
#include "model/format/text.h"
#include "model/format/types.h"
#include "model/format/weight-private.h"
#include "model/io.h"
#include "model/mutate.h"

typedef struct
{
  GraftSource *source;
  GraftModel *model;
  const GraftJob *job;
} Reader;

/* A graph that is being read, for looking up names. */
typedef struct _Scope
{
  struct _Scope *outer;
  guint depth;
  GraftGraph *graph;
  GraftId next_node;     /* nodes with lower ids have been passed */
  GHashTable *rewritten; /* nullable: names written more than once so far, to their latest value */
} Scope;

static GraftGraph *read_inner_graph (Reader *reader, Scope *outer, const Onnx__Graph *message,
                                     GError **error);

static const char *
get_text (const Reader *reader, ProtobufCBinaryData bytes)
{
  return graft_text_decode (reader->source->arena, bytes);
}

/* The latest writer before this point; failing that the first one after it; failing that, nothing. */
static GraftValue *
bind_name (const Scope *scope, const char *name)
{
  GraftValue *later = NULL;

  for (;; scope = scope->outer)
    {
      GraftValue *value = scope->rewritten != NULL ? g_hash_table_lookup (scope->rewritten, name) : NULL;

      if (value == NULL)
        value = graft_graph_find_local (scope->graph, name);
      if (value != NULL
          && (value->producer != NULL ? value->producer->id < scope->next_node
                                      : graft_value_is_defined (value)))
        return value;
      if (later == NULL)
        later = value;
      if (scope->outer == NULL)
        return later != NULL ? later : graft_graph_add_value (scope->graph, name);
    }
}

/* Returns: (nullable): the value that a new entry is for. An input and an initializer of one name are one. */
static GraftValue *
find_entry_value (const Scope *scope, GraftRole role, const char *name, GError **error)
{
  gboolean defines = role == GRAFT_ROLE_INPUT || role == GRAFT_ROLE_INITIALIZER;
  GraftValue *value = defines ? graft_graph_find_local (scope->graph, name) : bind_name (scope, name);
  g_autofree char *shown = NULL;
  guint count = 0;

  if (value == NULL)
    return graft_graph_add_value (scope->graph, name);
  for (const GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    count++;
  if (count < GRAFT_MAX_ENTRIES_OF_NAME)
    return value;

  shown = g_utf8_make_valid (name, -1);
  graft_fail (error, GRAFT_ERROR_LIMIT, _ ("The name “%s” is declared more than %d times"), shown,
              GRAFT_MAX_ENTRIES_OF_NAME);
  return NULL;
}

static void
pass_node (Scope *scope, const GraftNode *node)
{
  scope->next_node = node->id + 1;
  for (guint i = 0; i < node->n_outputs; i++)
    {
      GraftValue *value = node->outputs[i];

      if (value == NULL || graft_graph_find_local (scope->graph, value->name) == value)
        continue;
      if (scope->rewritten == NULL)
        scope->rewritten = g_hash_table_new (g_str_hash, g_str_equal);
      g_hash_table_insert (scope->rewritten, (gpointer) value->name, value);
    }
}

/* Returns: the messages that make up an attribute of a tensor, graph or type */
static gconstpointer const *
list_attr_messages (const Onnx__Attr *message, GraftAttrType type, guint *count)
{
#define ONE(field) (*count = message->field != NULL, (gconstpointer const *) &message->field)
#define MANY(field) (*count = (guint) message->n_##field, (gconstpointer const *) message->field)
  switch (type)
    {
    case GRAFT_ATTR_TENSOR:
      return ONE (tensor);
    case GRAFT_ATTR_TENSORS:
      return MANY (tensors);
    case GRAFT_ATTR_SPARSE_TENSOR:
      return ONE (sparse);
    case GRAFT_ATTR_SPARSE_TENSORS:
      return MANY (sparses);
    case GRAFT_ATTR_GRAPH:
      return ONE (graph);
    case GRAFT_ATTR_GRAPHS:
      return MANY (graphs);
    case GRAFT_ATTR_TYPE:
      return ONE (type);
    default:
      return MANY (types);
    }
#undef ONE
#undef MANY
}

static gpointer
read_attr_item (Reader *reader, Scope *scope, gconstpointer message, GPtrArray *items, GError **error)
{
  const ProtobufCMessageDescriptor *type = ((const ProtobufCMessage *) message)->descriptor;

  if (type == &onnx__graph__descriptor)
    return read_inner_graph (reader, scope, message, error);
  if (type == &onnx__type__descriptor)
    {
      g_ptr_array_set_free_func (items, (GDestroyNotify) graft_info_unref);
      return graft_type_read (reader->source->arena, message, error);
    }
  g_ptr_array_set_free_func (items, (GDestroyNotify) graft_weight_unref);
  return type == &onnx__sparse__descriptor ? graft_weight_new_sparse (reader->source, message, error)
                                           : graft_weight_new_dense (reader->source, message, error);
}

static const char **
read_strings (const Reader *reader, gsize count, const ProtobufCBinaryData *strings)
{
  const char **texts = graft_arena_new0 (reader->source->arena, const char *, count);

  for (gsize i = 0; i < count; i++)
    texts[i] = get_text (reader, strings[i]);
  return texts;
}

/* Returns: %FALSE if @attr is not one of numbers or strings */
static gboolean
read_plain_value (const Reader *reader, const Onnx__Attr *message, GraftAttr *attr)
{
  /* Writers that follow proto3 leave out a zero or an empty string. */
  gboolean implied = graft_attr_message_guess_type (message) == GRAFT_ATTR_UNDEFINED;

  switch (attr->type)
    {
    case GRAFT_ATTR_UNDEFINED:
      return TRUE;
    case GRAFT_ATTR_FLOAT:
      attr->count = message->has_f || implied;
      attr->floats = &message->f;
      return TRUE;
    case GRAFT_ATTR_INT:
      attr->count = message->has_i || implied;
      attr->ints = &message->i;
      return TRUE;
    case GRAFT_ATTR_STRING:
      attr->count = message->has_s || implied;
      attr->strings = read_strings (reader, 1, &message->s);
      return TRUE;
    case GRAFT_ATTR_FLOATS:
      attr->count = (guint) message->n_floats;
      attr->floats = message->floats;
      return TRUE;
    case GRAFT_ATTR_INTS:
      attr->count = (guint) message->n_ints;
      attr->ints = message->ints;
      return TRUE;
    case GRAFT_ATTR_STRINGS:
      attr->count = (guint) message->n_strings;
      attr->strings = read_strings (reader, message->n_strings, message->strings);
      return TRUE;
    default:
      return FALSE;
    }
}

/* Appends the attribute to @node or, if that is %NULL, to the scope's function. */
static gboolean
read_attr (Reader *reader, Scope *scope, GraftNode *node, const Onnx__Attr *message, GError **error)
{
  GraftAttr attr = { get_text (reader, message->name), graft_attr_message_get_type (message),
                     .origin = message };
  g_autoptr (GPtrArray) items = NULL;

  if (message->reference.len > 0)
    attr.reference = get_text (reader, message->reference);
  else if (!read_plain_value (reader, message, &attr))
    {
      gconstpointer const *messages = list_attr_messages (message, attr.type, &attr.count);

      items = g_ptr_array_sized_new (attr.count);
      for (guint i = 0; i < attr.count; i++)
        {
          gpointer item = read_attr_item (reader, scope, messages[i], items, error);

          if (item == NULL)
            return FALSE;
          g_ptr_array_add (items, item);
        }
      attr.data = items->pdata;
    }
  if (node != NULL)
    graft_node_append_attr (node, &attr);
  else
    graft_function_append_attr (scope->graph->function, &attr);
  return TRUE;
}

static const GraftProperty *
read_properties (const Reader *reader, gsize count, Onnx__Pair *const *pairs)
{
  GraftProperty *properties =
      count > 0 ? graft_arena_new0 (reader->source->arena, GraftProperty, count) : NULL;

  for (gsize i = 0; i < count; i++)
    properties[i] = (GraftProperty){ get_text (reader, pairs[i]->key), get_text (reader, pairs[i]->value) };
  return properties;
}

static void
add_node (const Reader *reader, GraftGraph *graph, const Onnx__Node *message)
{
  GraftNode *node =
      graft_graph_add_node (graph, NULL, get_text (reader, message->domain),
                            get_text (reader, message->op_type), get_text (reader, message->name));

  node->origin = message;
  node->overload = get_text (reader, message->overload);
  node->doc = get_text (reader, message->doc);
  node->n_metadata = (guint) message->n_metadata;
  node->metadata = read_properties (reader, message->n_metadata, message->metadata);
  graft_node_set_n_outputs (node, (guint) message->n_outputs);
  for (guint i = 0; i < message->n_outputs; i++)
    if (message->outputs[i].len > 0)
      graft_node_set_output (node, i, graft_graph_add_value (graph, get_text (reader, message->outputs[i])));
}

/* Every output exists before any input is bound, since the nodes may be in any order. */
static gboolean
read_nodes (Reader *reader, Scope *scope, gsize count, Onnx__Node *const *messages, GError **error)
{
  for (gsize i = 0; i < count; i++)
    add_node (reader, scope->graph, messages[i]);
  if (!graft_job_check (reader->job, error))
    return FALSE;
  GRAFT_FOR_EACH_NODE (node, scope->graph)
    {
      const Onnx__Node *message = node->origin;

      graft_node_set_n_inputs (node, (guint) message->n_inputs);
      for (guint i = 0; i < message->n_inputs; i++)
        if (message->inputs[i].len > 0)
          graft_node_set_input (node, i, bind_name (scope, get_text (reader, message->inputs[i])));
      for (gsize i = 0; i < message->n_attrs; i++)
        if (!read_attr (reader, scope, node, message->attrs[i], error))
          return FALSE;
      pass_node (scope, node);
    }
  return TRUE;
}

static gboolean
read_entries (const Reader *reader, const Scope *scope, GraftRole role, gsize count,
              Onnx__ValueInfo *const *messages, GError **error)
{
  for (gsize i = 0; i < count; i++)
    {
      g_autoptr (GraftInfo) type = graft_type_read (reader->source->arena, messages[i]->type, error);
      GraftValue *value =
          type != NULL ? find_entry_value (scope, role, get_text (reader, messages[i]->name), error) : NULL;

      if (value == NULL)
        return FALSE;
      graft_graph_add_entry (scope->graph, role, value, type)->origin = messages[i];
    }
  return TRUE;
}

/* @weight: (transfer full) (nullable). @named: (nullable): the tensor that carries the name */
static gboolean
add_initializer (const Reader *reader, const Scope *scope, GraftWeight *weight, const Onnx__Tensor *named,
                 GError **error)
{
  g_autoptr (GraftWeight) owned = weight;
  const char *name = named != NULL ? get_text (reader, named->name) : "";
  GraftValue *value = owned != NULL ? find_entry_value (scope, GRAFT_ROLE_INITIALIZER, name, error) : NULL;

  if (value == NULL)
    return FALSE;
  graft_graph_add_initializer (scope->graph, value, owned)->origin = named;
  return TRUE;
}

static gboolean
read_initializers (const Reader *reader, const Scope *scope, const Onnx__Graph *message, GError **error)
{
  for (gsize i = 0; i < message->n_initializers; i++)
    {
      const Onnx__Tensor *dense = message->initializers[i];

      if (!add_initializer (reader, scope, graft_weight_new_dense (reader->source, dense, error), dense,
                            error))
        return FALSE;
    }
  for (gsize i = 0; i < message->n_sparse_initializers; i++)
    {
      const Onnx__Sparse *sparse = message->sparse_initializers[i];

      if (!add_initializer (reader, scope, graft_weight_new_sparse (reader->source, sparse, error),
                            sparse->values, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_graph (Reader *reader, Scope *outer, GraftGraph *graph, const Onnx__Graph *message, GError **error)
{
  Scope scope = { outer, outer != NULL ? outer->depth + 1 : 0, graph };
  gboolean done;

  if (scope.depth > GRAFT_MAX_NESTING)
    return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("Graphs or types are nested more than %d deep"),
                       GRAFT_MAX_NESTING);
  graph->origin = message;
  graph->name = get_text (reader, message->name);
  graph->doc = get_text (reader, message->doc);
  done = read_entries (reader, &scope, GRAFT_ROLE_INPUT, message->n_inputs, message->inputs, error)
         && read_initializers (reader, &scope, message, error)
         && read_nodes (reader, &scope, message->n_nodes, message->nodes, error)
         && read_entries (reader, &scope, GRAFT_ROLE_OUTPUT, message->n_outputs, message->outputs, error)
         && read_entries (reader, &scope, GRAFT_ROLE_VALUE_INFO, message->n_value_infos, message->value_infos,
                          error);
  g_clear_pointer (&scope.rewritten, g_hash_table_unref);
  graft_annotations_read (reader->source, graph);
  return done;
}

static GraftGraph *
read_inner_graph (Reader *reader, Scope *outer, const Onnx__Graph *message, GError **error)
{
  GraftGraph *graph = graft_model_add_graph (reader->model, "");

  return read_graph (reader, outer, graph, message, error) ? graph : NULL;
}

static gboolean
read_opsets (const Reader *reader, GArray *opsets, gsize count, Onnx__Opset *const *messages, GError **error)
{
  if (count > GRAFT_MAX_OPSETS)
    return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("More than %d opsets are imported"), GRAFT_MAX_OPSETS);

  for (gsize i = 0; i < count; i++)
    {
      GraftOpset opset = { get_text (reader, messages[i]->domain), messages[i]->version, messages[i] };

      g_array_append_val (opsets, opset);
    }
  return TRUE;
}

static gboolean
read_parameters (const Reader *reader, const Scope *scope, GraftRole role, gsize count,
                 const ProtobufCBinaryData *names, GError **error)
{
  for (gsize i = 0; i < count; i++)
    {
      GraftValue *value = find_entry_value (scope, role, get_text (reader, names[i]), error);

      if (value == NULL)
        return FALSE;
      graft_graph_add_entry (scope->graph, role, value, NULL);
    }
  return TRUE;
}

static gboolean
read_function_body (Reader *reader, Scope *scope, const Onnx__Function *message, GError **error)
{
  if (!read_parameters (reader, scope, GRAFT_ROLE_INPUT, message->n_inputs, message->inputs, error)
      || !read_nodes (reader, scope, message->n_nodes, message->nodes, error)
      || !read_parameters (reader, scope, GRAFT_ROLE_OUTPUT, message->n_outputs, message->outputs, error))
    return FALSE;
  for (gsize i = 0; i < message->n_attr_names; i++)
    graft_function_append_attr (scope->graph->function,
                                &(GraftAttr){ get_text (reader, message->attr_names[i]) });
  for (gsize i = 0; i < message->n_attr_defaults; i++)
    {
      if (message->attr_defaults[i]->graph != NULL || message->attr_defaults[i]->n_graphs > 0)
        return graft_fail (error, GRAFT_ERROR_UNSUPPORTED,
                           _ ("A function has a graph as an attribute’s default, which Graft cannot hold"));
      if (!read_attr (reader, scope, NULL, message->attr_defaults[i], error))
        return FALSE;
    }
  return read_entries (reader, scope, GRAFT_ROLE_VALUE_INFO, message->n_value_infos, message->value_infos,
                       error);
}

static gboolean
read_function (Reader *reader, const Onnx__Function *message, GError **error)
{
  GraftFunction *function =
      graft_model_add_overload (reader->model, get_text (reader, message->domain),
                                get_text (reader, message->name), get_text (reader, message->overload));
  Scope scope = { .graph = function->body };
  gboolean done;

  function->origin = message;
  function->body->doc = get_text (reader, message->doc);
  done = read_opsets (reader, function->opsets, message->n_opsets, message->opsets, error)
         && read_function_body (reader, &scope, message, error);
  g_clear_pointer (&scope.rewritten, g_hash_table_unref);
  return done;
}

static GraftModel *
read_model (GraftSource *source, const GraftJob *job, GError **error)
{
  const Onnx__Model *message = (const Onnx__Model *) source->message;
  g_autoptr (GraftModel) model = graft_model_new ();
  Reader reader = { source, model, job };

  graft_model_set_source (model, graft_source_ref (source), (GDestroyNotify) graft_source_unref);
  model->origin = message;
  model->ir_version = message->ir_version;
  model->model_version = message->model_version;
  model->producer_name = get_text (&reader, message->producer_name);
  model->producer_version = get_text (&reader, message->producer_version);
  model->domain = get_text (&reader, message->domain);
  model->doc = get_text (&reader, message->doc);
  g_array_append_vals (model->metadata, read_properties (&reader, message->n_metadata, message->metadata),
                       (guint) message->n_metadata);
  if (!read_opsets (&reader, model->opsets, message->n_opsets, message->opsets, error)
      || !read_graph (&reader, NULL, model->graph, message->graph, error))
    return NULL;
  for (gsize i = 0; i < message->n_functions; i++)
    if (!read_function (&reader, message->functions[i], error))
      return NULL;
  graft_model_freeze (model);
  return g_steal_pointer (&model);
}

static GraftModel *
load_file (GraftInputFile *file, const GraftJob *job, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GraftSource) source = graft_source_new (file, &onnx__model__descriptor, job, &cause);

  if (source != NULL && ((const Onnx__Model *) source->message)->graph != NULL)
    return read_model (source, job, error);
  if (cause == NULL || g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_INVALID_DATA)
      || g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
    graft_sniff_explain (file, cause, error);
  else
    g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}

GraftModel *
graft_model_load (const char *path, const GraftJob *job, GError **error)
{
  g_autoptr (GraftInputFile) file = graft_input_file_open (path, error);

  if (file == NULL)
    return NULL;
  graft_job_report (job, -1, _ ("Reading the model"));
  return load_file (file, job, error);
}

GraftModel *
graft_model_load_bytes (GBytes *bytes, GError **error)
{
  g_autoptr (GraftInputFile) file = graft_input_file_new_for_bytes (bytes);

  return load_file (file, NULL, error);
}
