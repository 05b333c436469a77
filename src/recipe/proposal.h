/* A new node as it is being set up: its inputs and attributes as text, filled in to fit where it goes. */
#pragma once

#include "edit/nodes.h"
#include "ops/schema/schema.h"

/* With neither a value to follow nor a node to replace, the node is added unconnected. */
typedef struct
{
  GraftGraph *graph;
  GraftValue *value;    /* nullable: the first input */
  gboolean splice;      /* @readers of @value read the new node instead */
  GraftReaders readers; /* with @splice */
  GraftNode *replaced;  /* nullable */
} GraftPlacement;

/* Each text is owned, empty when left out, and may be changed. */
typedef struct
{
  const GraftSchema *schema;
  char *name;
  /* One for each of the schema's: recipe words for values, a tensor to create, or the type of a new input
   * of the model. */
  GStrv inputs;
  GStrv attrs;      /* one for each of the schema's */
  gboolean is_wide; /* its weights have a width, such as a number of output channels, to choose */
  gint64 width;
} GraftProposal;

/** Returns: (transfer container): the GraftSchema that can be used in @graph, composites included, by name */
GPtrArray *graft_proposal_list_operators (const GraftGraph *graph);

/**
 * A size that is not known shows as `?`, for the user to fill in.
 *
 * @first: (nullable): the first input as it was typed; by default the placement's, or one that fits
 * @width: 0 keeps that of the input
 * Returns: (transfer full)
 */
GraftProposal *graft_proposal_new (const GraftSchema *schema, const GraftPlacement *placement,
                                   const GraftShapes *shapes, const char *first, gint64 width);
void graft_proposal_free (GraftProposal *proposal);

/**
 * Lists what a node at @placement can read as input @index: no cycle, and a type and shape that suit.
 *
 * @schema: (nullable)
 * @first: (nullable): as for graft_proposal_new()
 * Returns: (transfer container): of GraftValue; the latest results first, and constants last
 */
GPtrArray *graft_proposal_list_values (const GraftSchema *schema, guint index,
                                       const GraftPlacement *placement, const GraftShapes *shapes,
                                       const char *first);

/** Returns: (transfer full): the lines that create the node and what it reads */
char *graft_proposal_to_recipe (const GraftProposal *proposal, const GraftPlacement *placement);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftProposal, graft_proposal_free)
