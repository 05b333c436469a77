/* The graphs of a draft. */
#include "model/format/annotations.h"
#include "model/format/attr-kind.h"
#include "model/format/draft.h"
#include "model/format/text.h"
#include "model/format/types.h"

static Onnx__Graph *write_graph (GraftDraft *draft, const GraftGraph *graph);

/* Returns: (nullable): the message for one item of an attribute of tensors, graphs or types */
static gpointer
write_attr_item (GraftDraft *draft, const GraftAttr *attr, guint index, gpointer origin)
{
  Onnx__Type *type;

  if (index >= attr->count)
    return NULL;
  if (graft_attr_has_graphs (attr))
    return write_graph (draft, attr->graphs[index]);
  if (attr->type == GRAFT_ATTR_TENSOR || attr->type == GRAFT_ATTR_TENSORS)
    return graft_draft_add_dense (draft, attr->weights[index], origin);
  if (graft_attr_has_weights (attr))
    return graft_draft_add_sparse (draft, attr->weights[index]);
  type = graft_type_write (draft->arena, attr->types[index], origin);
  return type != NULL ? type : GRAFT_MESSAGE (draft->arena, type, NULL);
}

static gpointer
write_attr_items (GraftDraft *draft, const GraftAttr *attr, gsize *count, gconstpointer origins)
{
  gpointer *items = graft_arena_new0 (draft->arena, gpointer, attr->count);

  for (guint i = 0; i < attr->count; i++)
    items[i] = write_attr_item (draft, attr, i, i < *count ? ((gpointer const *) origins)[i] : NULL);
  *count = attr->count;
  return items;
}

/* @implied: the origin left its zero out, and so a zero is left out again */
static void
write_attr_value (GraftDraft *draft, Onnx__Attr *message, const GraftAttr *attr, gboolean implied)
{
  gboolean present = attr->count > 0;

  switch (attr->type)
    {
    case GRAFT_ATTR_UNDEFINED:
      break;
    case GRAFT_ATTR_FLOAT:
      message->f = present ? attr->floats[0] : 0;
      message->has_f = present && !(implied && message->f == 0);
      break;
    case GRAFT_ATTR_INT:
      message->i = present ? attr->ints[0] : 0;
      message->has_i = present && !(implied && message->i == 0);
      break;
    case GRAFT_ATTR_STRING:
      message->s = graft_text_encode (draft->arena, present ? attr->strings[0] : "");
      message->has_s = present && !(implied && message->s.len == 0);
      break;
    case GRAFT_ATTR_FLOATS:
      message->n_floats = attr->count;
      message->floats = (float *) attr->floats;
      break;
    case GRAFT_ATTR_INTS:
      message->n_ints = attr->count;
      message->ints = (gint64 *) attr->ints;
      break;
    case GRAFT_ATTR_STRINGS:
      GRAFT_SET_LIST (draft->arena, message, strings, attr->count);
      for (guint i = 0; i < attr->count; i++)
        message->strings[i] = graft_text_encode (draft->arena, attr->strings[i]);
      break;
    case GRAFT_ATTR_TENSOR:
      message->tensor = write_attr_item (draft, attr, 0, message->tensor);
      break;
    case GRAFT_ATTR_GRAPH:
      message->graph = write_attr_item (draft, attr, 0, message->graph);
      break;
    case GRAFT_ATTR_SPARSE_TENSOR:
      message->sparse = write_attr_item (draft, attr, 0, message->sparse);
      break;
    case GRAFT_ATTR_TYPE:
      message->type = write_attr_item (draft, attr, 0, message->type);
      break;
    case GRAFT_ATTR_TENSORS:
      message->tensors = write_attr_items (draft, attr, &message->n_tensors, message->tensors);
      break;
    case GRAFT_ATTR_GRAPHS:
      message->graphs = write_attr_items (draft, attr, &message->n_graphs, message->graphs);
      break;
    case GRAFT_ATTR_SPARSE_TENSORS:
      message->sparses = write_attr_items (draft, attr, &message->n_sparses, message->sparses);
      break;
    case GRAFT_ATTR_TYPES:
      message->types = write_attr_items (draft, attr, &message->n_types, message->types);
      break;
    }
}

static Onnx__Attr *
write_attr (GraftDraft *draft, const GraftAttr *attr)
{
  const Onnx__Attr *origin = attr->origin;
  gboolean same_form = origin != NULL && graft_attr_message_get_type (origin) == attr->type
                       && (origin->reference.len > 0) == (attr->reference != NULL);
  Onnx__Attr *message = GRAFT_MESSAGE (draft->arena, attr, same_form ? origin : NULL);

  if (!same_form)
    GRAFT_SET_NUMBER (message, kind, attr->type);
  if (!same_form && origin != NULL)
    {
      message->has_doc = origin->has_doc;
      message->doc = origin->doc;
    }
  GRAFT_SET_TEXT (draft->arena, message, name, attr->name);
  if (attr->reference != NULL)
    GRAFT_SET_TEXT (draft->arena, message, reference, attr->reference);
  else
    write_attr_value (draft, message, attr,
                      same_form && graft_attr_message_guess_type (origin) == GRAFT_ATTR_UNDEFINED);
  return message;
}

static void
write_properties (GraftDraft *draft, guint count, const GraftProperty *properties, gsize *n_pairs,
                  Onnx__Pair ***pairs)
{
  Onnx__Pair **written = graft_arena_new0 (draft->arena, Onnx__Pair *, count);

  for (guint i = 0; i < count; i++)
    {
      written[i] = GRAFT_MESSAGE (draft->arena, pair, i < *n_pairs ? (*pairs)[i] : NULL);
      GRAFT_SET_TEXT (draft->arena, written[i], key, properties[i].key);
      GRAFT_SET_TEXT (draft->arena, written[i], value, properties[i].value);
    }
  *n_pairs = count;
  *pairs = written;
}

static ProtobufCBinaryData *
write_names (GraftDraft *draft, guint count, GraftValue *const *values, gsize *n_names)
{
  ProtobufCBinaryData *names = graft_arena_new0 (draft->arena, ProtobufCBinaryData, count);

  for (guint i = 0; i < count; i++)
    names[i] = graft_text_encode (draft->arena, values[i] != NULL ? values[i]->name : "");
  *n_names = count;
  return names;
}

static Onnx__Node *
write_node (GraftDraft *draft, const GraftNode *node)
{
  Onnx__Node *message = GRAFT_MESSAGE (draft->arena, node, node->origin);

  GRAFT_SET_TEXT (draft->arena, message, name, node->name);
  GRAFT_SET_TEXT (draft->arena, message, op_type, node->op_type);
  GRAFT_SET_TEXT (draft->arena, message, domain, node->domain);
  GRAFT_SET_TEXT (draft->arena, message, overload, node->overload);
  GRAFT_SET_TEXT (draft->arena, message, doc, node->doc);
  message->inputs = write_names (draft, node->n_inputs, node->inputs, &message->n_inputs);
  message->outputs = write_names (draft, node->n_outputs, node->outputs, &message->n_outputs);
  GRAFT_SET_LIST (draft->arena, message, attrs, node->n_attrs);
  for (guint i = 0; i < node->n_attrs; i++)
    message->attrs[i] = write_attr (draft, &node->attrs[i]);
  write_properties (draft, node->n_metadata, node->metadata, &message->n_metadata, &message->metadata);
  return message;
}

static Onnx__Node **
write_nodes (GraftDraft *draft, const GraftGraph *graph, gsize *count)
{
  Onnx__Node **messages = graft_arena_new0 (draft->arena, Onnx__Node *, graph->n_nodes);

  *count = 0;
  GRAFT_FOR_EACH_NODE (node, graph)
    messages[(*count)++] = write_node (draft, node);
  return messages;
}

static Onnx__ValueInfo **
write_entries (GraftDraft *draft, const GraftGraph *graph, GraftRole role, gsize *count)
{
  Onnx__ValueInfo **messages;

  *count = graft_graph_count (graph, role);
  messages = graft_arena_new0 (draft->arena, Onnx__ValueInfo *, *count);
  for (guint i = 0; i < *count; i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (graph, role, i);

      messages[i] = GRAFT_MESSAGE (draft->arena, value_info, entry->origin);
      GRAFT_SET_TEXT (draft->arena, messages[i], name, entry->value->name);
      messages[i]->type = graft_type_write (draft->arena, entry->type, messages[i]->type);
    }
  return messages;
}

static void
write_initializers (GraftDraft *draft, const GraftGraph *graph, Onnx__Graph *message)
{
  guint count = graft_graph_count (graph, GRAFT_ROLE_INITIALIZER);

  message->initializers = graft_arena_new0 (draft->arena, Onnx__Tensor *, count);
  message->sparse_initializers = graft_arena_new0 (draft->arena, Onnx__Sparse *, count);
  message->n_initializers = message->n_sparse_initializers = 0;
  for (guint i = 0; i < count; i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i);
      Onnx__Tensor *named;

      if (graft_weight_is_sparse (entry->weight))
        {
          Onnx__Sparse *sparse = graft_draft_add_sparse (draft, entry->weight);

          message->sparse_initializers[message->n_sparse_initializers++] = sparse;
          named = sparse->values;
        }
      else
        {
          named = graft_draft_add_dense (draft, entry->weight, entry->origin);
          message->initializers[message->n_initializers++] = named;
        }
      if (named != NULL)
        GRAFT_SET_TEXT (draft->arena, named, name, entry->value->name);
    }
}

static Onnx__Graph *
write_graph (GraftDraft *draft, const GraftGraph *graph)
{
  Onnx__Graph *message = GRAFT_MESSAGE (draft->arena, graph, graph->origin);

  /* ONNX wants every graph named. */
  GRAFT_SET_TEXT (draft->arena, message, name,
                  graph->name[0] == '\0' && graph->origin == NULL ? "graph" : graph->name);
  GRAFT_SET_TEXT (draft->arena, message, doc, graph->doc);
  message->nodes = write_nodes (draft, graph, &message->n_nodes);
  message->inputs = write_entries (draft, graph, GRAFT_ROLE_INPUT, &message->n_inputs);
  message->outputs = write_entries (draft, graph, GRAFT_ROLE_OUTPUT, &message->n_outputs);
  message->value_infos = write_entries (draft, graph, GRAFT_ROLE_VALUE_INFO, &message->n_value_infos);
  write_initializers (draft, graph, message);
  graft_annotations_write (draft->arena, graph, message);
  return message;
}

static Onnx__Opset **
write_opsets (GraftDraft *draft, const GArray *opsets, gsize *count)
{
  Onnx__Opset **messages = graft_arena_new0 (draft->arena, Onnx__Opset *, opsets->len);

  for (guint i = 0; i < opsets->len; i++)
    {
      const GraftOpset *opset = &g_array_index (opsets, GraftOpset, i);

      messages[i] = GRAFT_MESSAGE (draft->arena, opset, opset->origin);
      GRAFT_SET_TEXT (draft->arena, messages[i], domain, opset->domain);
      GRAFT_SET_NUMBER (messages[i], version, opset->version);
    }
  *count = opsets->len;
  return messages;
}

static ProtobufCBinaryData *
write_parameters (GraftDraft *draft, const GraftGraph *body, GraftRole role, gsize *count)
{
  ProtobufCBinaryData *names;

  *count = graft_graph_count (body, role);
  names = graft_arena_new0 (draft->arena, ProtobufCBinaryData, *count);
  for (guint i = 0; i < *count; i++)
    names[i] = graft_text_encode (draft->arena, graft_graph_get_entry (body, role, i)->value->name);
  return names;
}

static void
write_function_attrs (GraftDraft *draft, const GraftFunction *function, Onnx__Function *message)
{
  message->attr_names = graft_arena_new0 (draft->arena, ProtobufCBinaryData, function->n_attrs);
  message->attr_defaults = graft_arena_new0 (draft->arena, Onnx__Attr *, function->n_attrs);
  message->n_attr_names = message->n_attr_defaults = 0;
  for (guint i = 0; i < function->n_attrs; i++)
    {
      const GraftAttr *attr = &function->attrs[i];

      if (attr->type == GRAFT_ATTR_UNDEFINED && attr->origin == NULL)
        message->attr_names[message->n_attr_names++] = graft_text_encode (draft->arena, attr->name);
      else
        message->attr_defaults[message->n_attr_defaults++] = write_attr (draft, attr);
    }
}

static Onnx__Function *
write_function (GraftDraft *draft, const GraftFunction *function)
{
  Onnx__Function *message = GRAFT_MESSAGE (draft->arena, function, function->origin);
  const GraftGraph *body = function->body;

  if (graft_graph_count (body, GRAFT_ROLE_INITIALIZER) > 0 && draft->error == NULL)
    graft_fail (&draft->error, GRAFT_ERROR_REFUSED,
                _ ("The function “%s” has an initializer, which ONNX cannot store. Use a Constant node."),
                function->name);
  GRAFT_SET_TEXT (draft->arena, message, name, function->name);
  GRAFT_SET_TEXT (draft->arena, message, domain, function->domain);
  GRAFT_SET_TEXT (draft->arena, message, overload, function->overload);
  GRAFT_SET_TEXT (draft->arena, message, doc, body->doc);
  message->inputs = write_parameters (draft, body, GRAFT_ROLE_INPUT, &message->n_inputs);
  message->outputs = write_parameters (draft, body, GRAFT_ROLE_OUTPUT, &message->n_outputs);
  message->nodes = write_nodes (draft, body, &message->n_nodes);
  message->value_infos = write_entries (draft, body, GRAFT_ROLE_VALUE_INFO, &message->n_value_infos);
  message->opsets = write_opsets (draft, function->opsets, &message->n_opsets);
  write_function_attrs (draft, function, message);
  return message;
}

Onnx__Model *
graft_draft_add_model (GraftDraft *draft, const GraftModel *model, GError **error)
{
  Onnx__Model *message = GRAFT_MESSAGE (draft->arena, model, model->origin);
  const GraftSource *source = graft_model_get_source (model);

  /* A tensor in a field that the model ignores is carried along, under its old payload number. */
  if (source != NULL)
    g_array_append_vals (draft->payloads, source->payloads->data, source->payloads->len);
  GRAFT_SET_NUMBER (message, ir_version, model->ir_version);
  GRAFT_SET_NUMBER (message, model_version, model->model_version);
  GRAFT_SET_TEXT (draft->arena, message, producer_name, model->producer_name);
  GRAFT_SET_TEXT (draft->arena, message, producer_version, model->producer_version);
  GRAFT_SET_TEXT (draft->arena, message, domain, model->domain);
  GRAFT_SET_TEXT (draft->arena, message, doc, model->doc);
  message->opsets = write_opsets (draft, model->opsets, &message->n_opsets);
  write_properties (draft, model->metadata->len, (const GraftProperty *) model->metadata->data,
                    &message->n_metadata, &message->metadata);
  message->graph = write_graph (draft, model->graph);
  GRAFT_SET_LIST (draft->arena, message, functions, model->functions->len);
  for (guint i = 0; i < model->functions->len; i++)
    message->functions[i] = write_function (draft, g_ptr_array_index (model->functions, i));
  if (draft->error == NULL)
    return message;
  g_propagate_error (error, g_steal_pointer (&draft->error));
  return NULL;
}
