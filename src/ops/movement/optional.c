/* Optionals. A plain tensor or sequence counts as an optional that has it. */
#include "ops/movement/movement.h"

static gboolean
optional_rule (GraftOpContext *ctx)
{
  const GraftInfo *given = graft_op_input (ctx, 0);
  const GraftAttr *type = graft_op_attr (ctx, "type");
  g_autoptr (GraftInfo) item = NULL;
  GPtrArray *items;

  if (given == NULL && (type == NULL || type->count == 0))
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("An Optional without an input needs the attribute “type”"));
  /* What the items of a sequence have in common takes a pass over them, which a loop would repeat. */
  item = given != NULL && given->kind == GRAFT_KIND_SEQUENCE && ctx->running
             ? graft_info_new_container (GRAFT_KIND_SEQUENCE, given->item, NULL)
             : graft_info_dup_type (given != NULL ? given : type->types[0]);
  items = graft_info_array_new ();
  if (given != NULL)
    g_ptr_array_add (items, graft_info_ref (given));
  return graft_op_set_info (ctx, 0, graft_info_new_container (GRAFT_KIND_OPTIONAL, item, items));
}

static gboolean
has_element_rule (GraftOpContext *ctx)
{
  const GraftInfo *given = graft_op_input (ctx, 0);
  GraftDim present = graft_dim_int (given != NULL);

  if (given != NULL && (given->kind == GRAFT_KIND_OPTIONAL || given->kind == GRAFT_KIND_UNKNOWN))
    present = given->items != NULL ? graft_dim_int (given->items->len > 0) : graft_dim_unknown ();
  return graft_op_set_info (ctx, 0, graft_info_new_for_elements (GRAFT_DTYPE_BOOL, 0, NULL, &present));
}

static gboolean
get_element_rule (GraftOpContext *ctx)
{
  const GraftInfo *given = ctx->inputs[0];

  if (given->kind == GRAFT_KIND_OPTIONAL && given->items != NULL && given->items->len == 0)
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_RUNTIME, _ ("The optional is empty"));
  if (given->kind == GRAFT_KIND_OPTIONAL)
    given = given->items != NULL ? given->items->pdata[0] : given->item;
  return given == NULL || graft_op_set_info (ctx, 0, graft_info_ref (given));
}

static const GraftOp ops[] = {
  { "Optional", optional_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_MIXED,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }) },
  { "OptionalHasElement", has_element_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_MEASURE,
    GRAFT_INPUTS ({ GRAFT_INPUT_SHAPE_ONLY }) },
  { "OptionalGetElement", get_element_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_MIXED,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_optional_ops, "", ops);
