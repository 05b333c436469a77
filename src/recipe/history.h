/* Unlimited undo and redo over frozen versions of a model.
 *
 * Position 0 is the model as opened, and position N is the model after N steps. Versions past a memory
 * budget are dropped, and rebuilt from their lines when they are wanted. For one thread at a time. */
#pragma once

#include "recipe/recipe.h"

typedef struct _GraftHistory GraftHistory;

/** Starts out saved. @model: frozen. @shapes: its own, inferred without options */
GraftHistory *graft_history_new (const GraftModel *model, const GraftShapes *shapes);
/**
 * Applies @steps, as from graft_history_dup_steps(), to another model, all or none. Suits a worker.
 *
 * @shapes: (nullable)
 * Returns: (transfer full): a history that stands after the last step and was saved at position 0
 */
GraftHistory *graft_history_new_replayed (const GraftModel *model, const GraftShapes *shapes,
                                          const char *const *steps, const GraftJob *job, GError **error);
void graft_history_free (GraftHistory *history);

/** Each returns (transfer none) what holds at the current position. */
GraftModel *graft_history_get_model (const GraftHistory *history);
GraftShapes *graft_history_get_shapes (const GraftHistory *history);
/** Returns: (transfer none): the model at position 0 */
GraftModel *graft_history_get_first_model (const GraftHistory *history);

/** Undo is possible above 0, and redo below graft_history_get_length(). */
guint graft_history_get_position (const GraftHistory *history);
guint graft_history_get_length (const GraftHistory *history);
/** Each tells of the step that leads to @position, which is at least 1. */
const char *graft_history_get_description (const GraftHistory *history, guint position);
const char *graft_history_get_lines (const GraftHistory *history, guint position);

/** Appends a copy of @step, which was applied to the current model, in place of what was undone. */
void graft_history_commit (GraftHistory *history, const GraftStep *step);
/** Undoes or redoes. Fails, changing nothing, only if a dropped version cannot be rebuilt. */
gboolean graft_history_go_to (GraftHistory *history, guint position, GError **error);

/** Returns: a number for the current version that no other version of any history ever has */
guint64 graft_history_get_version (const GraftHistory *history);
guint64 graft_history_get_version_at (const GraftHistory *history, guint position);
/** Notes that @version is what the file now holds. 0 means that no version is. */
void graft_history_mark_saved (GraftHistory *history, guint64 version);
gboolean graft_history_is_modified (const GraftHistory *history);
/** Returns: -1 if the saved version is no longer among the steps */
int graft_history_get_saved_position (const GraftHistory *history);

/** Returns: (transfer full): the lines of each step from position @from to the current one */
GStrv graft_history_dup_steps (const GraftHistory *history, guint from);
/** Returns: (transfer full): a recipe that needs no other file and leads to the current version */
char *graft_history_dup_recipe (const GraftHistory *history);

/** Bounds the memory that versions other than the first and the current one may take. */
void graft_history_set_budget (GraftHistory *history, gsize bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftHistory, graft_history_free)
