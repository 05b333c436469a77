/* The lines that change the data of initializers and Constant nodes. */
#include "edit/constant.h"
#include "edit/tensor-edit.h"
#include "line/address.h"
#include "line/words.h"
#include "model/io.h"
#include "recipe/verbs.h"
#include "tensor/convert.h"

#define MAX_DESCRIBED_ELEMENTS 8

/* Returns: (transfer full) (nullable): the new data of @value, after describing the change */
typedef GraftTensor *(*Change) (GraftRequest *request, const GraftValue *value, const GraftTensor *tensor,
                                GError **error);

static gboolean
store (GraftRequest *request, GraftValue *value, const GraftTensor *tensor, GError **error)
{
  GraftReaders readers;

  if (!graft_request_get_readers (request, &readers, error)
      || !graft_edit_set_constant (value, &readers, tensor, error))
    return FALSE;

  if (readers.node != NULL)
    /* Translators: the description of a change to a tensor, then the one node that it is for */
    graft_request_describe (request, _ ("%s, for “%s” only"), request->description,
                            graft_node_get_label (readers.node));
  return TRUE;
}

static char *
summarize (const GraftTensor *tensor)
{
  g_autofree char *shape = graft_shape_to_string (tensor->rank, tensor->shape);
  GString *text;

  if (tensor->count > MAX_DESCRIBED_ELEMENTS || tensor->rank > 1)
    return g_strconcat (graft_dtype_name (tensor->dtype), shape, NULL);

  text = g_string_new (tensor->rank > 0 ? "[" : "");
  for (gint64 i = 0; i < tensor->count; i++)
    graft_tensor_append_excerpt (tensor, i, g_string_append (text, i > 0 ? ", " : ""));
  return g_string_free (g_string_append (text, tensor->rank > 0 ? "]" : ""), FALSE);
}

static gboolean
set_tensor (GraftRequest *request, GError **error)
{
  g_autoptr (GraftTensor) tensor = graft_request_read_tensor (request, 1, 0, error);
  g_autofree char *name = graft_request_dup_name (request, 0);
  g_autofree char *summary = NULL;
  GraftValue *value;

  if (tensor == NULL)
    return FALSE;

  summary = summarize (tensor);
  if (graft_address_is_free (request->graph, graft_request_get (request, 0))
      && !graft_request_has_option (request, "--reader"))
    {
      graft_request_describe (request, _ ("Add the tensor “%s” as %s"), name, summary);
      request->added_tensor = TRUE;
      return graft_edit_add_constant (request->graph, name, tensor, error);
    }

  value = graft_request_get_value (request, 0, error);
  if (value == NULL)
    return FALSE;

  graft_request_describe (request, _ ("Set “%s” to %s"), value->name, summary);
  return store (request, value, tensor, error);
}

static gboolean
change_tensor (GraftRequest *request, Change change, GError **error)
{
  GraftValue *value = graft_request_get_value (request, 0, error);
  g_autoptr (GraftTensor) tensor = value != NULL ? graft_edit_load_constant (value, error) : NULL;
  g_autoptr (GraftTensor) changed = tensor != NULL ? change (request, value, tensor, error) : NULL;

  return changed != NULL && store (request, value, changed, error);
}

static GraftTensor *
slice (GraftRequest *request, const GraftValue *value, const GraftTensor *tensor, GError **error)
{
  graft_request_describe (request, _ ("Slice “%s” to %s"), value->name, graft_request_get (request, 1));
  return graft_tensor_edit_slice (tensor, graft_request_get (request, 1), error);
}

static GraftTensor *
reshape (GraftRequest *request, const GraftValue *value, const GraftTensor *tensor, GError **error)
{
  graft_request_describe (request, _ ("Reshape “%s” to %s"), value->name, graft_request_get (request, 1));
  return graft_tensor_edit_reshape (tensor, graft_request_get (request, 1), error);
}

static GraftTensor *
cast (GraftRequest *request, const GraftValue *value, const GraftTensor *tensor, GError **error)
{
  GraftTensor *converted;
  GraftDType dtype;
  gint64 overflows;

  if (!graft_request_get_dtype (request, 1, &dtype, error)
      || (converted = graft_tensor_convert (tensor, dtype, error)) == NULL)
    return NULL;

  overflows = graft_tensor_count_overflows (tensor, converted);
  if (overflows > 0)
    graft_request_note (request,
                        g_dngettext (GETTEXT_PACKAGE, "%lld element of “%s” did not fit in %s.",
                                     "%lld elements of “%s” did not fit in %s.", overflows),
                        (long long) overflows, value->name, graft_dtype_name (dtype));
  graft_request_describe (request, _ ("Cast “%s” to %s"), value->name, graft_dtype_name (dtype));
  return converted;
}

static GraftTensor *
change_element (GraftRequest *request, const GraftValue *value, const GraftTensor *tensor, GError **error)
{
  const char *index = graft_request_get (request, 1), *element = graft_request_get (request, 2);

  graft_request_describe (request, _ ("Set element %s of “%s” to %s"), index, value->name, element);
  return graft_tensor_edit_element (tensor, index, element, error);
}

static gboolean
slice_tensor (GraftRequest *request, GError **error)
{
  return change_tensor (request, slice, error);
}

static gboolean
reshape_tensor (GraftRequest *request, GError **error)
{
  return change_tensor (request, reshape, error);
}

static gboolean
cast_tensor (GraftRequest *request, GError **error)
{
  return change_tensor (request, cast, error);
}

static gboolean
set_element (GraftRequest *request, GError **error)
{
  return change_tensor (request, change_element, error);
}

/* Goes by the declared shape, so that it also mends a tensor whose data is damaged or missing. */
static gboolean
fill_tensor (GraftRequest *request, GError **error)
{
  GraftValue *value = graft_request_get_value (request, 0, error);
  g_autoptr (GraftWeight) weight = value != NULL ? graft_edit_dup_weight (value, error) : NULL;
  const char *fill = graft_request_get (request, 1);
  g_autoptr (GraftTensor) tensor = NULL;

  if (weight == NULL)
    return FALSE;

  graft_request_describe (request, _ ("Fill “%s” with %s"), value->name, fill);
  tensor = graft_tensor_edit_fill (graft_weight_get_info (weight), fill, error);
  return tensor != NULL && store (request, value, tensor, error);
}

static gboolean
remove_tensor (GraftRequest *request, GError **error)
{
  GraftValue *value = graft_request_get_value (request, 0, error);

  if (value == NULL)
    return FALSE;

  graft_request_describe (request, _ ("Remove the tensor “%s”"), value->name);
  return graft_edit_remove_constant (value, error);
}

static gboolean
locate_data (GraftRequest *request, GError **error)
{
  g_autofree char *location = graft_request_dup_name (request, 0);
  g_autofree char *path = graft_request_dup_path (request, graft_request_get (request, 1));
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);

  /* The line is applied again from other folders. */
  g_free (request->operands->pdata[1]);
  request->operands->pdata[1] = graft_word_escape (absolute);

  graft_request_describe (request, _ ("Read the data of “%s” from %s"), location, absolute);
  return graft_model_locate_data (request->model, location, absolute, error);
}

#define READER " [--reader NODE[,INDEX]]"

const GraftVerb graft_tensor_verbs[] = {
  { "set-tensor", "NAME TENSOR" READER, set_tensor, GRAFT_VERB_TAKES_REST },
  { "set-element", "NAME POSITION ELEMENT" READER, set_element },
  { "slice-tensor", "NAME RANGES" READER, slice_tensor, GRAFT_VERB_TAKES_REST },
  { "reshape-tensor", "NAME SIZES" READER, reshape_tensor, GRAFT_VERB_TAKES_REST },
  { "cast-tensor", "NAME TYPE" READER, cast_tensor },
  { "fill-tensor", "NAME FILL" READER, fill_tensor },
  { "remove-tensor", "NAME", remove_tensor },
  { "locate-data", "LOCATION PATH", locate_data, GRAFT_VERB_WHOLE_MODEL },
  { NULL },
};
