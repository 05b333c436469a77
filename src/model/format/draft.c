/* The tensors of a draft; write.c has the graphs. */
#include "model/format/draft.h"

#include "model/format/elements.h"
#include "model/format/text.h"

/* More than a payload adds to the lengths of all the messages around it. */
#define PAYLOAD_OVERHEAD 64

GraftDraft *
graft_draft_new (void)
{
  GraftDraft *draft = g_new0 (GraftDraft, 1);

  draft->arena = graft_arena_new ();
  draft->payloads = g_array_new (FALSE, FALSE, sizeof (GraftPayload));
  draft->tensors = g_array_new (FALSE, FALSE, sizeof (GraftDraftTensor));
  draft->held = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_weight_unref);
  return draft;
}

void
graft_draft_free (GraftDraft *draft)
{
  graft_arena_free (draft->arena);
  g_array_unref (draft->payloads);
  g_array_unref (draft->tensors);
  g_ptr_array_unref (draft->held);
  g_clear_error (&draft->error);
  g_free (draft);
}

static void
clear_data (Onnx__Tensor *tensor)
{
  tensor->n_floats = tensor->n_doubles = tensor->n_strings = 0;
  tensor->n_int32s = tensor->n_int64s = tensor->n_uint64s = 0;
  tensor->has_raw = tensor->has_payload = tensor->has_is_external = FALSE;
  tensor->n_external = 0;
}

static void
attach_payload (GraftDraft *draft, Onnx__Tensor *tensor, const GraftPayload *payload)
{
  tensor->has_payload = TRUE;
  tensor->payload = draft->payloads->len;
  g_array_append_vals (draft->payloads, payload, 1);
}

/* @weight: one without a source */
static void
write_data (GraftDraft *draft, Onnx__Tensor *message, const GraftWeight *weight)
{
  const GraftTensor *tensor = weight->produce == NULL ? weight->tensor : NULL;
  GraftPayload raw;

  clear_data (message);
  message->has_segment = FALSE;
  message->n_dims = (gsize) weight->info->rank;
  message->dims = (gint64 *) graft_weight_get_shape (weight);
  GRAFT_SET_NUMBER (message, dtype, weight->info->dtype);
  if (tensor != NULL && tensor->dtype == GRAFT_DTYPE_STRING)
    {
      GRAFT_SET_LIST (draft->arena, message, strings, (gsize) tensor->count);
      for (gint64 i = 0; i < tensor->count; i++)
        message->strings[i] = graft_text_encode (draft->arena, ((char **) tensor->data)[i]);
      return;
    }
  raw = tensor != NULL ? graft_elements_write_raw (draft->arena, tensor)
                       : graft_weight_get_produced_data (weight);
  message->has_raw = TRUE;
  message->raw = (ProtobufCBinaryData){ raw.length, (guint8 *) raw.data };
  if (raw.length > GRAFT_INLINE_BYTES)
    {
      message->raw.len = 0;
      attach_payload (draft, message, &raw);
    }
}

static const GraftWeight *
hold_current (GraftDraft *draft, const GraftWeight *weight)
{
  GraftWeight *current = graft_weight_dup_current (weight);

  g_ptr_array_add (draft->held, current);
  return current;
}

static const GraftWeight *
make_dense (GraftDraft *draft, const GraftWeight *weight)
{
  g_autoptr (GraftTensor) tensor = graft_weight_load (weight, draft->error == NULL ? &draft->error : NULL);
  GraftWeight *dense;

  if (tensor == NULL)
    return NULL;
  dense = graft_weight_new (tensor);
  g_ptr_array_add (draft->held, dense);
  return dense;
}

Onnx__Tensor *
graft_draft_add_dense (GraftDraft *draft, const GraftWeight *weight, const Onnx__Tensor *origin)
{
  GraftDraftTensor added;

  weight = hold_current (draft, weight);
  if (weight->sparse != NULL && (weight = make_dense (draft, weight)) == NULL)
    return GRAFT_MESSAGE (draft->arena, tensor, NULL);
  added.weight = weight;
  added.message = GRAFT_MESSAGE (draft->arena, tensor, weight->message != NULL ? weight->message : origin);
  if (weight->message == NULL)
    write_data (draft, added.message, weight);
  else if (weight->message->has_payload)
    attach_payload (draft, added.message,
                    &g_array_index (weight->source->payloads, GraftPayload, weight->message->payload));
  g_array_append_val (draft->tensors, added);
  return added.message;
}

Onnx__Sparse *
graft_draft_add_sparse (GraftDraft *draft, const GraftWeight *weight)
{
  Onnx__Sparse *message;

  weight = hold_current (draft, weight);
  message = GRAFT_MESSAGE (draft->arena, sparse, weight->sparse);
  if (weight->sparse == NULL && draft->error == NULL)
    graft_fail (&draft->error, GRAFT_ERROR_REFUSED, _ ("A sparse attribute has been given a dense tensor"));
  if (weight->values != NULL)
    message->values = graft_draft_add_dense (draft, weight->values, NULL);
  if (weight->indices != NULL)
    message->indices = graft_draft_add_dense (draft, weight->indices, NULL);
  return message;
}

guint64
graft_draft_measure (const GraftDraft *draft, const Onnx__Model *message)
{
  guint64 size = protobuf_c_message_get_packed_size (&message->base);

  for (guint i = 0; i < draft->tensors->len; i++)
    {
      const Onnx__Tensor *tensor = g_array_index (draft->tensors, GraftDraftTensor, i).message;

      if (tensor->has_payload)
        size += g_array_index (draft->payloads, GraftPayload, tensor->payload).length + PAYLOAD_OVERHEAD;
    }
  return size;
}

static Onnx__Pair *
new_pair (GraftDraft *draft, const char *key, const char *value)
{
  Onnx__Pair *pair = GRAFT_MESSAGE (draft->arena, pair, NULL);

  GRAFT_SET_TEXT (draft->arena, pair, key, key);
  GRAFT_SET_TEXT (draft->arena, pair, value, graft_arena_copy (draft->arena, value, strlen (value) + 1));
  return pair;
}

static Onnx__Pair *
new_number_pair (GraftDraft *draft, const char *key, guint64 number)
{
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT, number);

  return new_pair (draft, key, text);
}

void
graft_draft_set_location (GraftDraft *draft, Onnx__Tensor *tensor, const char *location)
{
  Onnx__Pair **before = tensor->external;

  GRAFT_SET_LIST (draft->arena, tensor, external, tensor->n_external);
  for (gsize i = 0; i < tensor->n_external; i++)
    tensor->external[i] = g_strcmp0 ((const char *) before[i]->key.data, "location") == 0
                              ? new_pair (draft, "location", location)
                              : before[i];
}

void
graft_draft_set_range (GraftDraft *draft, Onnx__Tensor *tensor, const char *location, guint64 offset,
                       guint64 length)
{
  clear_data (tensor);
  /* Some readers take a length of 0 for the rest of the file. */
  if (length == 0)
    return;
  GRAFT_SET_NUMBER (tensor, is_external, 1);
  GRAFT_SET_LIST (draft->arena, tensor, external, 3);
  tensor->external[0] = new_pair (draft, "location", location);
  tensor->external[1] = new_number_pair (draft, "offset", offset);
  tensor->external[2] = new_number_pair (draft, "length", length);
}
