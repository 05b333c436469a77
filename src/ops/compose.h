/* Operators written as a few calls of others. One function is then both the rule and the kernel: in the
 * rule each call gives a shape, and in the kernel its data.
 *
 * A failure sets ctx->error, after which every call does nothing and gives an unknown. */
#pragma once

#include "ops/op.h"

typedef struct
{
  GraftOpContext *ctx;
  gconstpointer data; /* from the row */
  gboolean computes;  /* this is the kernel */

  /*< private >*/
  GArray *made;
} GraftComposer;

typedef struct
{
  /* Returns: output 0. Further ones are set with graft_composer_set_output(). */
  const GraftInfo *(*compose) (GraftComposer *c);
  gconstpointer data;
} GraftComposition;

gboolean graft_composed_rule (GraftOpContext *ctx);
gboolean graft_composed_kernel (GraftOpContext *ctx);

/* The middle of a row: { "BiasAdd", GRAFT_COMPOSED (bias_add) }. */
#define GRAFT_COMPOSED(...)                                                                                  \
  graft_composed_rule, graft_composed_kernel, (&(const GraftComposition){ __VA_ARGS__ })

typedef struct
{
  const GraftAttr *items;
  guint count;
} GraftAttrs;

#define GRAFT_ATTRS(...)                                                                                     \
  ((GraftAttrs){ (GraftAttr[]){ __VA_ARGS__ }, sizeof ((GraftAttr[]){ __VA_ARGS__ }) / sizeof (GraftAttr) })
#define GRAFT_OWN_ATTRS(c) ((GraftAttrs){ (c)->ctx->attrs, (c)->ctx->n_attrs })
#define GRAFT_INT_ATTR(name, value)                                                                          \
  {                                                                                                          \
    name, GRAFT_ATTR_INT, 1, .ints = (gint64[]) { value }                                                    \
  }
#define GRAFT_FLOAT_ATTR(name, value)                                                                        \
  {                                                                                                          \
    name, GRAFT_ATTR_FLOAT, 1, .floats = (float[]) { value }                                                 \
  }

typedef struct
{
  const char *op_type;
  GraftAttrs attrs;
  const GraftInfo *const *inputs; /* %NULL for an omitted one; their types are not checked */
  guint n_inputs;
  const char *domain; /* %NULL for ONNX's own */
  int opset;          /* 0 for the newest */
  const GraftOp *op;  /* nullable: in place of the row that @op_type names */
  guint n_more_outputs;
  const GraftInfo **more_outputs; /* receives those after the first */
} GraftCall;

#define GRAFT_ARGUMENTS(...)                                                                                 \
  .inputs = (const GraftInfo *[]){ __VA_ARGS__ },                                                            \
  .n_inputs = sizeof ((const GraftInfo *[]){ __VA_ARGS__ }) / sizeof (GraftInfo *)

/* The composer owns all that these return. */

const GraftInfo *graft_composer_call (GraftComposer *c, const GraftCall *call);
#define graft_compose(c, name, ...)                                                                          \
  graft_composer_call (c, &(GraftCall){ name, GRAFT_ARGUMENTS (__VA_ARGS__) })
#define graft_compose_with(c, name, attrs, ...)                                                              \
  graft_composer_call (c, &(GraftCall){ name, attrs, GRAFT_ARGUMENTS (__VA_ARGS__) })

/** Returns: (nullable): %NULL if it is omitted */
const GraftInfo *graft_composer_input (const GraftComposer *c, guint index);
const GraftInfo *graft_composer_keep (GraftComposer *c, const GraftInfo *value);
const GraftInfo *graft_composer_float (GraftComposer *c, float value);
const GraftInfo *graft_composer_ints (GraftComposer *c, int count, const gint64 *values);
const GraftInfo *graft_composer_cast (GraftComposer *c, const GraftInfo *value, GraftDType dtype);
/** @value in another shape of as many elements. A @rank of -1 is unknown. */
const GraftInfo *graft_composer_view (GraftComposer *c, const GraftInfo *value, int rank,
                                      const GraftDim *dims);
/** Moves axis @from to @to. Both may count from the end. */
const GraftInfo *graft_composer_move_axis (GraftComposer *c, const GraftInfo *value, int from, int to);
/** @a plus @b, which may be %NULL. */
const GraftInfo *graft_composer_add (GraftComposer *c, const GraftInfo *a, const GraftInfo *b);

void graft_composer_set_output (GraftComposer *c, guint index, const GraftInfo *value);
