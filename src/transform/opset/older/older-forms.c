#include "transform/opset/older/older-forms.h"

#include "edit/builder/settings.h"

#include "transform/opset/formulas/formulas.h"

static const GraftOlderForm *const tables[] = { graft_older_math, graft_older_movement, graft_older_image,
                                                graft_older_layers };

#define FOR_EACH_FORM(row)                                                                                   \
  for (gsize row##_table = 0; row##_table < G_N_ELEMENTS (tables); row##_table++)                            \
    for (const GraftOlderForm *row = tables[row##_table]; row->since > 0; row++)

static gboolean
applies (const GraftOlderForm *row, const GraftNode *node, int form, int opset)
{
  return row->since <= form && row->since > opset && g_pattern_match_simple (row->op_type, node->op_type);
}

gboolean
graft_has_older_form (const GraftNode *node, int form, int opset)
{
  FOR_EACH_FORM (row)
  {
    if (applies (row, node, form, opset))
      return TRUE;
  }
  return FALSE;
}

GraftValue *
graft_write_without_setting (GraftPatch *p, const char *name)
{
  GraftValue *result = NULL;
  gboolean was_stated = graft_node_find_attr (p->node, name) != NULL;

  FOR_EACH_FORM (row)
  {
    if (result == NULL && g_strcmp0 (row->setting, name) == 0 && applies (row, p->node, p->form, 0))
      result = row->rule (p);
  }
  if (result != NULL || (was_stated && graft_node_find_attr (p->node, name) == NULL))
    return result;
  return graft_write_out (p);
}

/* Returns: (nullable): an attribute that the older form lacks, and that cannot be left out */
static const GraftAttr *
find_newer_attribute (GraftPatch *p, const GraftSchema *schema)
{
  for (guint i = 0; i < p->node->n_attrs; i++)
    if (graft_schema_find_attr (schema, p->node->attrs[i].name) == NULL
        && !graft_patch_is_default (p, &p->node->attrs[i]))
      return &p->node->attrs[i];
  return NULL;
}

static void
count_axis_from_front (GraftPatch *p)
{
  gint64 axis = graft_patch_int (p, "axis", 0);

  if (axis < 0 && !graft_node_is (p->node, "OneHot"))
    graft_node_set_int (p->node, "axis", graft_patch_axis (p, p->in[0], axis));
}

GraftValue *
graft_write_older_form (GraftPatch *p)
{
  GraftNode *node = p->node;
  const GraftSchema *schema;
  const GraftAttr *newer;
  GraftValue *result;

  FOR_EACH_FORM (row)
  {
    if (applies (row, node, p->form, p->b->opset)
        && ((result = row->rule (p)) != NULL || graft_builder_has_failed (p->b) || node->graph == NULL))
      return result;
  }
  if ((schema = graft_schema_for_node (node)) == NULL)
    return graft_write_out (p);
  if ((newer = find_newer_attribute (p, schema)) != NULL)
    return graft_has_formula (node) ? graft_write_out (p) : graft_patch_refuse_setting (p, newer->name);
  for (guint i = node->n_attrs; i-- > 0;)
    if (graft_schema_find_attr (schema, node->attrs[i].name) == NULL)
      graft_node_remove_attr (node, node->attrs[i].name);
  if (p->b->opset < GRAFT_OPSET_NEGATIVE_AXES)
    count_axis_from_front (p);
  graft_builder_settle (p->b, node);
  return NULL;
}
