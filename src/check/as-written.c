#include "check/as-written.h"

#include "model/format/attr-kind.h"
#include "model/format/weight-private.h"

gboolean
graft_attr_is_written_unclearly (const GraftAttr *attr)
{
  const Onnx__Attr *m = attr->origin;

  /* The writer starts afresh with an attribute whose type an edit has changed. */
  if (m == NULL || graft_attr_message_get_type (m) != attr->type || attr->type == GRAFT_ATTR_UNDEFINED)
    return FALSE;
  return m->kind == GRAFT_ATTR_UNDEFINED
         || !!m->has_f + !!m->has_i + !!m->has_s + (m->tensor != NULL) + (m->graph != NULL)
                    + (m->n_floats > 0) + (m->n_ints > 0) + (m->n_strings > 0) + (m->n_tensors > 0)
                    + (m->n_graphs > 0)
                > 1;
}

gboolean
graft_weight_is_written_twice (const GraftWeight *weight)
{
  const Onnx__Tensor *m = weight->message;

  return m != NULL
         && (weight->location != NULL) + (m->raw.len > 0) + (m->n_floats > 0) + (m->n_doubles > 0)
                    + (m->n_int32s > 0) + (m->n_int64s > 0) + (m->n_uint64s > 0) + (m->n_strings > 0)
                > 1;
}
