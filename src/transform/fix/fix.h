/* The fixes of findings. */
#pragma once

#include "check/check.h"

typedef enum
{
  GRAFT_FIX_NONE,
  GRAFT_FIX_QUICK,
  GRAFT_FIX_SLOW,      /* it runs the model to verify the result, and may need consent */
  GRAFT_FIX_NEEDS_FILE /* the user must say where graft_fix_get_missing_location() went */
} GraftFixKind;

/** @label: (out) (optional): a translated text for a button, unless there is no fix */
GraftFixKind graft_fix_describe (const GraftModel *model, const GraftShapes *shapes,
                                 const GraftFinding *finding, const char **label);
/** Returns: (nullable): the external file that a `missing-data` finding is about */
const char *graft_fix_get_missing_location (const GraftModel *model, const GraftFinding *finding);

typedef struct
{
  const char *code; /* nullable: only findings of that code */
  GraftId node;     /* or 0: only those at that node */
  GraftId value;    /* or 0: only those at that value */
  gboolean allow_unverified;
} GraftFixOptions;

/**
 * Applies fixes to @model in place, with any that they bring to light; after a failure, drop it. A fix
 * that is refused is skipped, but it is a failure if the findings asked for are there and none was fixed.
 *
 * @report: (nullable): receives a line for each fix, made or skipped, and one for what remains
 */
gboolean graft_fix (GraftModel *model, const GraftFixOptions *options, GString *report, const GraftJob *job,
                    GError **error);
