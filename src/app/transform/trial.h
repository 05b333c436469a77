/* Recipe lines tried on a worker, without changing the document. */
#pragma once

#include "app/transform/fields.h"
#include "inputs/inputs.h"
#include "recipe/recipe.h"

typedef struct _GraftTrial GraftTrial;

/** Called on the main thread unless the trial has been freed. @step: (transfer full): see graft_recipe_try()
 */
typedef void (*GraftTrialFunc) (GraftStep *step, gpointer user_data);

/**
 * Describes the fields for the user's own inputs, sizes, references and tolerance in @proof, and starts.
 *
 * @inputs: (nullable): used while the field for inputs is empty
 * Returns: (transfer full): %NULL with @error set if one of them cannot be read
 */
GraftTrial *graft_trial_start (const char *lines, GraftFields *proof, const GraftInputs *inputs,
                               const GraftModel *model, const GraftShapes *shapes, GraftTrialFunc done,
                               gpointer user_data, GError **error);
/** Cancels it if need be. */
void graft_trial_free (GraftTrial *trial);

/** @fraction: (out): negative if unknown. Returns: (transfer full): what it is doing */
char *graft_trial_dup_progress (GraftTrial *trial, double *fraction);
