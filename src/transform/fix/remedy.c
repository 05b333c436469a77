#include "transform/fix/remedy.h"

GraftFixSite
graft_fix_locate (const GraftModel *model, const GraftShapes *shapes, const GraftFinding *finding)
{
  return (GraftFixSite){ (GraftModel *) model,
                         (GraftShapes *) shapes,
                         graft_model_get_graph (model, finding->graph),
                         graft_model_get_node (model, finding->node),
                         graft_model_get_value (model, finding->value),
                         finding };
}

const GraftRemedy *
graft_fix_find_remedy (const GraftFixSite *site)
{
  static const GraftRemedy *const tables[] = { graft_structure_remedies, graft_declaration_remedies,
                                               graft_shape_remedies,     graft_operator_remedies,
                                               graft_form_remedies,      graft_interface_remedies,
                                               graft_training_remedies };
  const GraftFinding *finding = site->finding;

  /* An earlier fix of the round may have taken it away. */
  if (site->graph == NULL || (finding->node != 0 && site->node == NULL)
      || (finding->value != 0 && site->value == NULL))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const GraftRemedy *remedy = tables[i]; remedy->label != NULL; remedy++)
      if (remedy->code == finding->code && remedy->flaw == finding->flaw
          && (remedy->suits == NULL || remedy->suits (site)))
        return remedy;
  return NULL;
}

gboolean
graft_fix_note (GraftFixSite *site, const char *format, ...)
{
  const GraftNode *node = site->node != NULL    ? site->node
                          : site->value != NULL ? site->value->producer
                                                : NULL;
  g_autofree char *text = NULL;
  va_list args;

  if (site->rewrite == NULL)
    return TRUE;
  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);
  graft_report_add_change (site->rewrite->report, node, "%s", text);
  return TRUE;
}
