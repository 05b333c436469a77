/* Which of an attribute's fields holds its value. */
#pragma once

#include "model/model.h"
#include "proto/onnx.pb-c.h"

/** Returns: the type of the first field that has a value, if any has */
static inline GraftAttrType
graft_attr_message_guess_type (const Onnx__Attr *attr)
{
  const gboolean present[] = {
    [GRAFT_ATTR_FLOAT] = attr->has_f,
    [GRAFT_ATTR_INT] = attr->has_i,
    [GRAFT_ATTR_STRING] = attr->has_s,
    [GRAFT_ATTR_TENSOR] = attr->tensor != NULL,
    [GRAFT_ATTR_GRAPH] = attr->graph != NULL,
    [GRAFT_ATTR_FLOATS] = attr->n_floats > 0,
    [GRAFT_ATTR_INTS] = attr->n_ints > 0,
    [GRAFT_ATTR_STRINGS] = attr->n_strings > 0,
    [GRAFT_ATTR_TENSORS] = attr->n_tensors > 0,
    [GRAFT_ATTR_GRAPHS] = attr->n_graphs > 0,
    [GRAFT_ATTR_SPARSE_TENSOR] = attr->sparse != NULL,
    [GRAFT_ATTR_SPARSE_TENSORS] = attr->n_sparses > 0,
    [GRAFT_ATTR_TYPE] = attr->type != NULL,
    [GRAFT_ATTR_TYPES] = attr->n_types > 0,
  };

  for (gsize type = 0; type < G_N_ELEMENTS (present); type++)
    if (present[type])
      return (GraftAttrType) type;
  return GRAFT_ATTR_UNDEFINED;
}

/** The oldest files do not state the type. */
static inline GraftAttrType
graft_attr_message_get_type (const Onnx__Attr *attr)
{
  if (attr->kind > GRAFT_ATTR_UNDEFINED && attr->kind <= GRAFT_ATTR_TYPES)
    return (GraftAttrType) attr->kind;
  return graft_attr_message_guess_type (attr);
}
