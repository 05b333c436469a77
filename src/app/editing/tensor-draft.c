#include "app/editing/tensor-draft.h"

#include "edit/tensor-edit.h"
#include "line/line.h"
#include "line/tensor-file.h"
#include "tensor/convert.h"

GraftTensorDraft *
graft_tensor_draft_new (const GraftValue *value)
{
  GraftTensorDraft *draft = g_new0 (GraftTensorDraft, 1);

  draft->weight = graft_value_dup_constant (value);
  draft->changes = g_ptr_array_new_with_free_func (g_free);
  return draft;
}

GraftTensorDraft *
graft_tensor_draft_copy (const GraftTensorDraft *draft)
{
  GraftTensorDraft *copy = g_new0 (GraftTensorDraft, 1);

  copy->weight = graft_weight_ref (draft->weight);
  copy->tensor = draft->tensor != NULL ? graft_tensor_ref (draft->tensor) : NULL;
  copy->changes = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < draft->changes->len; i++)
    g_ptr_array_add (copy->changes, g_strdup (draft->changes->pdata[i]));
  return copy;
}

void
graft_tensor_draft_free (GraftTensorDraft *draft)
{
  graft_weight_unref (draft->weight);
  g_clear_pointer (&draft->tensor, graft_tensor_unref);
  g_ptr_array_unref (draft->changes);
  g_free (draft);
}

/* @operand: (transfer full) */
static void
record (GraftTensorDraft *draft, const GraftTensor *tensor, const char *verb, char *operand)
{
  GraftTensor *former = draft->tensor;

  draft->tensor = graft_tensor_ref (tensor);
  g_clear_pointer (&former, graft_tensor_unref);
  g_ptr_array_add (draft->changes, g_strdup (verb));
  g_ptr_array_add (draft->changes, operand);
}

void
graft_tensor_draft_replace (GraftTensorDraft *draft, const GraftTensor *tensor)
{
  g_ptr_array_set_size (draft->changes, 0);
  record (draft, tensor, "set-tensor", graft_line_tensor_word (tensor));
}

static GraftTensor *
cast (GraftTensorDraft *draft, const char *name, GError **error)
{
  GraftTensor *converted = graft_tensor_convert (draft->tensor, graft_dtype_from_name (name), error);

  if (converted != NULL)
    draft->overflows = graft_tensor_count_overflows (draft->tensor, converted);
  return converted;
}

static GraftTensor *
compute (GraftTensorDraft *draft, GraftTensorDraftChange change, const char *text, GError **error)
{
  g_autoptr (GraftInfo) type = draft->tensor != NULL ? graft_info_new_for_tensor (draft->tensor)
                                                     : graft_info_ref (graft_weight_get_info (draft->weight));

  switch (change)
    {
    case GRAFT_DRAFT_SLICE:
      return graft_tensor_edit_slice (draft->tensor, text, error);
    case GRAFT_DRAFT_RESHAPE:
      return graft_tensor_edit_reshape (draft->tensor, text, error);
    case GRAFT_DRAFT_CAST:
      return cast (draft, text, error);
    case GRAFT_DRAFT_FILL:
      return graft_tensor_edit_fill (type, text, error);
    default:
      return graft_tensor_file_read (text, error);
    }
}

gboolean
graft_tensor_draft_change (GraftTensorDraft *draft, GraftTensorDraftChange change, const char *text,
                           GError **error)
{
  static const char *const verbs[] = { "slice-tensor", "reshape-tensor", "cast-tensor", "fill-tensor" };
  gboolean needs_data = change != GRAFT_DRAFT_FILL && change != GRAFT_DRAFT_IMPORT;
  g_autoptr (GraftTensor) tensor = NULL;

  if (needs_data && draft->tensor == NULL
      && (draft->tensor = graft_weight_load (draft->weight, error)) == NULL)
    return FALSE;
  if (change == GRAFT_DRAFT_LOAD)
    return TRUE;
  if (change == GRAFT_DRAFT_EXPORT)
    return graft_tensor_file_write (text, draft->tensor, error);

  tensor = compute (draft, change, text, error);
  if (tensor != NULL && change == GRAFT_DRAFT_IMPORT)
    graft_tensor_draft_replace (draft, tensor);
  else if (tensor != NULL)
    record (draft, tensor, verbs[change], g_strdup (text));
  return tensor != NULL;
}

char *
graft_tensor_draft_to_recipe (const GraftTensorDraft *draft, const GraftValue *value, const GraftNode *reader,
                              int input)
{
  char *const *changes = (char *const *) draft->changes->pdata;
  GString *recipe;

  /* The reader's own copy has another name after the first line, so several changes go in as one. */
  if (reader != NULL)
    {
      g_autofree char *name = graft_line_value_word (value);
      g_autofree char *target = graft_line_reader_word (reader, input);
      g_autofree char *whole = draft->changes->len > 2 ? graft_line_tensor_word (draft->tensor) : NULL;

      return graft_line_for_graph (whole != NULL ? "set-tensor" : changes[0], reader->graph, name,
                                   whole != NULL ? whole : changes[1], "--reader", target, NULL);
    }

  recipe = g_string_new (NULL);
  for (guint i = 0; i < draft->changes->len; i += 2)
    {
      g_autofree char *line = graft_line_for_value (changes[i], value, changes[i + 1], NULL);

      g_string_append_printf (recipe, "%s\n", line);
    }
  return g_string_free (recipe, FALSE);
}
