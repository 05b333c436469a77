/* The ways to fix a finding. */
#pragma once

#include "edit/build.h"
#include "transform/fix/fix.h"

/* A finding, with its ids looked up. */
typedef struct
{
  GraftModel *model;   /* editable only when a remedy is applied */
  GraftShapes *shapes; /* likewise */
  GraftGraph *graph;
  GraftNode *node;   /* nullable */
  GraftValue *value; /* nullable */
  const GraftFinding *finding;

  const GraftJob *job;
  /* %NULL in a trial. A slow fix calls graft_rewrite_run(), after which this site is outdated. */
  GraftRewrite *rewrite;
  GHashTable **stale_entries; /* a memo for the fixes of one round, or %NULL in a trial */
} GraftFixSite;

typedef struct
{
  GraftFindingCode code;
  const char *label;
  GraftFixKind kind;
  gboolean (*suits) (const GraftFixSite *site); /* nullable: always */
  gboolean (*apply) (GraftFixSite *site, GError **error);
  GraftFlaw flaw;
  gboolean may_refuse;      /* it is tried on a copy before it is offered */
  gboolean changes_results; /* of a model that runs, so it must be asked for by its code */
} GraftRemedy;

/* Each ends with a row without a label. */
extern const GraftRemedy graft_structure_remedies[], graft_declaration_remedies[], graft_shape_remedies[],
    graft_operator_remedies[], graft_form_remedies[], graft_interface_remedies[], graft_training_remedies[];

GraftFixSite graft_fix_locate (const GraftModel *model, const GraftShapes *shapes,
                               const GraftFinding *finding);
/** Returns: (nullable): the first that suits */
const GraftRemedy *graft_fix_find_remedy (const GraftFixSite *site);
/** Lists a change at the site in the report. Returns: %TRUE */
gboolean graft_fix_note (GraftFixSite *site, const char *format, ...) G_GNUC_PRINTF (2, 3);
