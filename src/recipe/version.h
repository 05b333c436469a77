/* Which meaning a recipe's lines have. Exported recipes and journals say so in a comment. */
#pragma once

#include <glib.h>

#define GRAFT_RECIPE_HEADER "# graft-recipe 2\n"
#define GRAFT_JOURNAL_HEADER "# graft-journal 2\n"

/** Skips a byte order mark. Files that were joined with `cat` have one at the start of each. */
const char *graft_recipe_skip_mark (const char *line);

/**
 * Rewrites what an earlier release stored, so that it gives the same model. Text that does not tell its
 * version stays as it is, and each line keeps its number.
 *
 * Returns: (transfer full)
 */
char *graft_recipe_upgrade (const char *text);
