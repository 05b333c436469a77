/* The fixes of findings. */
#pragma once

#include "check/check.h"
#include "transform/transform.h"

typedef enum
{
  GRAFT_FIX_NONE,
  GRAFT_FIX_QUICK,
  GRAFT_FIX_SLOW,      /* it runs another transform, with its proof */
  GRAFT_FIX_NEEDS_FILE /* the user must say where graft_fix_get_missing_location() went */
} GraftFixKind;

/* Says which findings of one model have a fix. It borrows the model and its shapes. */
typedef struct _GraftFixAdvisor GraftFixAdvisor;

GraftFixAdvisor *graft_fix_advisor_new (const GraftModel *model, const GraftShapes *shapes);
void graft_fix_advisor_free (GraftFixAdvisor *self);

/** @label: (out) (optional): a translated text for a button, unless there is no fix */
GraftFixKind graft_fix_advisor_describe (GraftFixAdvisor *self, const GraftFinding *finding,
                                         const char **label);
/** Returns: (nullable): the external file that a `missing-data` finding is about */
const char *graft_fix_get_missing_location (const GraftModel *model, const GraftFinding *finding);

/* Applies fixes, with any that they bring to light. A fix that is refused is skipped, but it is a failure
 * if the findings asked for are there and none was fixed. */
extern const GraftTransform graft_fix;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftFixAdvisor, graft_fix_advisor_free)
