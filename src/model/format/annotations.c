#include "model/format/annotations.h"

#include "model/format/message.h"
#include "model/format/text.h"
#include "model/private.h"

typedef struct
{
  const Onnx__Annotation *message; /* %NULL if it does not decode */
  GraftId subject, *parameters;    /* 0 for a name that nothing defined */
} Annotation;

/* One of the values that a parameter describes. */
typedef struct _Subject
{
  GraftId id;
  const struct _Subject *next;
} Subject;

static GraftId
bind_name (GraftArena *arena, const GraftGraph *graph, ProtobufCBinaryData name)
{
  const GraftValue *value =
      name.len > 0 ? graft_graph_find_value (graph, graft_text_decode (arena, name)) : NULL;

  return value != NULL && graft_value_is_defined (value) ? value->id : 0;
}

static void
read_annotation (GraftSource *source, const GraftGraph *graph, ProtobufCBinaryData bytes,
                 Annotation *annotation)
{
  const Onnx__Annotation *message = graft_source_decode (source, &onnx__annotation__descriptor, bytes);

  if (message == NULL)
    return;
  *annotation = (Annotation){ message, bind_name (source->arena, graph, message->name),
                              graft_arena_new0 (source->arena, GraftId, message->n_parameters) };
  for (gsize i = 0; i < message->n_parameters; i++)
    {
      gpointer key;
      Subject subject = { annotation->subject };

      annotation->parameters[i] = bind_name (source->arena, graph, message->parameters[i]->value);
      key = GUINT_TO_POINTER (annotation->parameters[i]);
      subject.next = g_hash_table_lookup (source->annotation_subjects, key);
      g_hash_table_insert (source->annotation_subjects, key,
                           graft_arena_copy (source->arena, &subject, sizeof subject));
    }
}

void
graft_annotations_read (GraftSource *source, const GraftGraph *graph)
{
  const Onnx__Graph *message = graph->origin;
  Annotation *list;

  if (message->n_quantization == 0)
    return;
  list = graft_arena_new0 (source->arena, Annotation, message->n_quantization);
  for (gsize i = 0; i < message->n_quantization; i++)
    read_annotation (source, graph, message->quantization[i], &list[i]);
  g_hash_table_insert (source->annotations, (gpointer) message, list);
}

gboolean
graft_value_is_annotation_parameter (const GraftValue *value)
{
  const GraftModel *model = value->graph->model;
  const GraftSource *source = graft_model_get_source (model);
  const Subject *subject =
      source != NULL ? g_hash_table_lookup (source->annotation_subjects, GUINT_TO_POINTER (value->id)) : NULL;

  for (; subject != NULL; subject = subject->next)
    {
      const GraftValue *other = graft_model_get_value (model, subject->id);

      if (subject->id == 0
          || (other != NULL
              && (other->producer != NULL || other->n_uses > 0 || graft_value_is_output (other))))
        return TRUE;
    }
  return FALSE;
}

/* A value that is gone may have handed its name on. Returns: whether @name still stands for something */
static gboolean
follow (GraftArena *arena, const GraftGraph *graph, GraftId id, ProtobufCBinaryData *name)
{
  const GraftValue *value = graft_model_get_value (graph->model, id);

  if (value == NULL || !graft_value_is_defined (value))
    return id == 0 || bind_name (arena, graph, *name) != 0;
  *name = graft_text_encode (arena, value->name);
  return TRUE;
}

static gboolean
write_annotation (GraftArena *arena, const GraftGraph *graph, const Annotation *annotation,
                  ProtobufCBinaryData *bytes)
{
  const Onnx__Annotation *origin = annotation->message;
  Onnx__Annotation *message = GRAFT_MESSAGE (arena, annotation, origin);

  if (!follow (arena, graph, annotation->subject, &message->name))
    return FALSE;
  GRAFT_SET_LIST (arena, message, parameters, origin->n_parameters);
  message->n_parameters = 0;
  for (gsize i = 0; i < origin->n_parameters; i++)
    {
      Onnx__Pair *pair = GRAFT_MESSAGE (arena, pair, origin->parameters[i]);

      if (follow (arena, graph, annotation->parameters[i], &pair->value))
        message->parameters[message->n_parameters++] = pair;
    }
  bytes->data = graft_arena_alloc (arena, protobuf_c_message_get_packed_size (&message->base));
  bytes->len = protobuf_c_message_pack (&message->base, bytes->data);
  return TRUE;
}

void
graft_annotations_write (GraftArena *arena, const GraftGraph *graph, Onnx__Graph *message)
{
  const GraftSource *source = graft_model_get_source (graph->model);
  const Annotation *list = source != NULL ? g_hash_table_lookup (source->annotations, graph->origin) : NULL;
  const Onnx__Graph *origin = graph->origin;

  if (list == NULL)
    return;
  GRAFT_SET_LIST (arena, message, quantization, origin->n_quantization);
  message->n_quantization = 0;
  for (gsize i = 0; i < origin->n_quantization; i++)
    {
      ProtobufCBinaryData bytes = origin->quantization[i];

      if (list[i].message == NULL || write_annotation (arena, graph, &list[i], &bytes))
        message->quantization[message->n_quantization++] = bytes;
    }
}
