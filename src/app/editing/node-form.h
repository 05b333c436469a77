/* The fields of a new node, which fit its schema. It emits `changed` whenever its proposal does. */
#pragma once

#include "recipe/proposal.h"

#include <gtk/gtk.h>

#define GRAFT_TYPE_NODE_FORM (graft_node_form_get_type ())
G_DECLARE_FINAL_TYPE (GraftNodeForm, graft_node_form, GRAFT, NODE_FORM, GtkGrid)

/**
 * @placement and @shapes must outlive the form.
 *
 * @for_several: leaves out the inputs, of which each node keeps its own
 */
GraftNodeForm *graft_node_form_new (const GraftSchema *schema, const GraftPlacement *placement,
                                    const GraftShapes *shapes, gboolean for_several);
/** @placement: the form's own, or that of any of the several nodes */
char *graft_node_form_dup_recipe (GraftNodeForm *self, const GraftPlacement *placement);
