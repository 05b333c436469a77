/* The reports of a recipe as JSON. */
#pragma once

#include "recipe/recipe.h"

/** @step: (nullable): %NULL for a recipe without lines */
void graft_step_print_json (const GraftStep *step);
