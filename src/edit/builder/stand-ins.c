/* Everyday operators that older opsets lack, or have for floats only. */
#include "edit/builder/private.h"
#include "tensor/convert.h"

typedef struct
{
  GraftBuilder *b;
  const char *op_type;
  guint count;
  GraftValue *const *in;
  GraftDType dtype; /* of the first input */
} Request;

/* A plain Cast suits every runtime. */
static GraftValue *
cast_like (const Request *r)
{
  GraftDType dtype = graft_builder_info (r->b, r->in[1])->dtype;

  return dtype != GRAFT_DTYPE_UNKNOWN || r->b->opset < 15 ? graft_add_cast (r->b, r->in[0], dtype) : NULL;
}

/* Not the opposite of the other order, which would be true of a NaN. */
static GraftValue *
order_or_equal (const Request *r)
{
  const char *order = g_str_equal (r->op_type, "LessOrEqual") ? "Less" : "Greater";

  if (graft_dtype_is_integer (r->dtype))
    return GRAFT_OP (r->b, "Not", GRAFT_OP (r->b, order, r->in[1], r->in[0]));
  return GRAFT_OP (r->b, "Or", graft_add_op (r->b, order, 2, r->in), graft_add_op (r->b, "Equal", 2, r->in));
}

static GraftValue *
equal (const Request *r)
{
  GraftBuilder *b = r->b;

  if (r->dtype == GRAFT_DTYPE_BOOL || r->dtype == GRAFT_DTYPE_INT32 || r->dtype == GRAFT_DTYPE_INT64)
    return NULL;
  if (graft_dtype_is_integer (r->dtype))
    return GRAFT_OP (b, "Equal", graft_add_cast (b, r->in[0], GRAFT_DTYPE_INT64),
                     graft_add_cast (b, r->in[1], GRAFT_DTYPE_INT64));
  if (!graft_dtype_is_float (r->dtype))
    return NULL;
  return GRAFT_OP (
      b, "Not",
      GRAFT_OP (b, "Or",
                GRAFT_OP (b, "Or", graft_add_op (b, "Less", 2, r->in), graft_add_op (b, "Greater", 2, r->in)),
                GRAFT_OP (b, "Or", GRAFT_OP (b, "IsNaN", r->in[0]), GRAFT_OP (b, "IsNaN", r->in[1]))));
}

static GraftValue *
extreme (const Request *r)
{
  const char *order = g_str_equal (r->op_type, "Min") ? "Less" : "Greater";
  GraftValue *best = r->in[0];

  if (!graft_dtype_is_integer (r->dtype))
    return NULL;
  for (guint i = 1; i < r->count; i++)
    best = GRAFT_OP (r->b, "Where", GRAFT_OP (r->b, order, r->in[i], best), r->in[i], best);
  return best;
}

static GraftValue *
clip (const Request *r)
{
  gboolean fits = !graft_dtype_is_integer (r->dtype);
  GraftValue *clipped = r->in[0];

  /* As attributes the bounds are float32, and a missing one is the largest finite number. */
  for (guint i = 1; i < 3 && r->b->opset < 11; i++)
    fits &= i < r->count && graft_builder_info (r->b, r->in[i])->tensor != NULL
            && graft_builder_info (r->b, r->in[i])->tensor->count == 1 && r->dtype != GRAFT_DTYPE_FLOAT64;
  if (fits && r->b->opset < 11)
    fits = graft_tensor_get_double (graft_builder_info (r->b, r->in[1])->tensor, 0)
           <= graft_tensor_get_double (graft_builder_info (r->b, r->in[2])->tensor, 0);
  if (fits)
    return NULL;
  for (guint i = 1; i < r->count; i++)
    if (r->in[i] != NULL)
      clipped = GRAFT_OP (r->b, i == 1 ? "Max" : "Min", clipped, r->in[i]);
  return clipped;
}

static GraftValue *
range (const Request *r)
{
  GraftBuilder *b = r->b;
  GraftValue *start = r->in[0], *step = r->in[2];
  gboolean from_zero = graft_dim_is (graft_info_get_element (graft_builder_info (b, start), 0), 0);
  gboolean by_one = graft_dim_is (graft_info_get_element (graft_builder_info (b, step), 0), 1);
  GraftValue *count = from_zero ? r->in[1] : GRAFT_OP (b, "Sub", r->in[1], start);
  GraftValue *result;

  if (!graft_dtype_is_integer (r->dtype))
    count = GRAFT_OP (b, "Ceil", GRAFT_OP (b, "Div", count, step));
  else if (!by_one)
    count = GRAFT_OP (
        b, "Div", GRAFT_OP (b, "Add", count, GRAFT_OP (b, "Sub", step, GRAFT_OP (b, "Sign", step))), step);
  count = graft_add_cast (b, count, GRAFT_DTYPE_INT64);
  if (graft_dim_less (graft_info_get_element (graft_builder_info (b, count), 0), graft_dim_int (0))
      != GRAFT_NO)
    count = GRAFT_OP (b, "Max", count, graft_add_int (b, 0));
  result = graft_add_cast (b, graft_add_positions (b, count), r->dtype);
  if (!by_one)
    result = GRAFT_OP (b, "Mul", result, step);
  return from_zero ? result : GRAFT_OP (b, "Add", result, start);
}

static const struct
{
  const char *op_type;
  int until; /* the first opset that needs no stand-in */
  guint n_required;
  GraftValue *(*add) (const Request *request);
} stand_ins[] = {
  { "CastLike", G_MAXINT, 2, cast_like },
  { "Clip", 12, 1, clip },
  { "Equal", 11, 2, equal },
  { "GreaterOrEqual", 12, 2, order_or_equal },
  { "LessOrEqual", 12, 2, order_or_equal },
  { "Max", 12, 1, extreme },
  { "Min", 12, 1, extreme },
  { "Range", 11, 3, range },
};

GraftValue *
graft_add_stand_in (GraftBuilder *b, const char *op_type, guint n_inputs, GraftValue *const *inputs)
{
  for (gsize i = 0; i < G_N_ELEMENTS (stand_ins); i++)
    if (b->opset < stand_ins[i].until && n_inputs >= stand_ins[i].n_required
        && g_str_equal (op_type, stand_ins[i].op_type))
      return stand_ins[i].add (
          &(Request){ b, op_type, n_inputs, inputs, graft_builder_info (b, inputs[0])->dtype });
  return NULL;
}
