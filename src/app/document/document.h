/* One open model: its history, shapes, selection and the graph on show. Main thread only.
 *
 * The model and its shapes always belong together. Both are replaced by every edit, so keep ids, or
 * a reference, and never a bare node or value pointer.
 *
 * Signals, all `void (GraftDocument *)`:
 *   model-changed      an edit, undo, redo or reload; followed by shapes-changed
 *   shapes-changed     also when only the preview sizes changed
 *   reloaded           before model-changed, when ids start afresh: forget those you kept
 *   graph-changed      another graph is on show
 *   selection-changed
 *   reveal             the view should bring the selection into sight
 *   state-changed      after every change of the history, a save too, or of the path, is_busy or is_stale */
#pragma once

#include "recipe/history.h"

#define GRAFT_TYPE_DOCUMENT (graft_document_get_type ())
G_DECLARE_FINAL_TYPE (GraftDocument, graft_document, GRAFT, DOCUMENT, GObject)

/**
 * @path: (nullable): the file that @model was loaded from
 * @shapes: (nullable): of @model, if they have been inferred already
 */
GraftDocument *graft_document_new (const GraftModel *model, const GraftShapes *shapes, const char *path);

/** Each returns (transfer none), never %NULL. A worker takes its own reference to the model and shapes. */
GraftModel *graft_document_get_model (GraftDocument *self);
/** With the preview sizes filled in. */
GraftShapes *graft_document_get_shapes (GraftDocument *self);
/** Without them: what holds for the model itself. */
GraftShapes *graft_document_get_model_shapes (GraftDocument *self);
/** To read only; move through it with the functions below. */
GraftHistory *graft_document_get_history (GraftDocument *self);

/** Grows with every shapes-changed, so that a worker's stale result can be told. */
guint graft_document_get_generation (GraftDocument *self);

/** Returns: (nullable): where Save writes */
const char *graft_document_get_path (GraftDocument *self);
/** Returns: (transfer full): the file's name for display */
char *graft_document_dup_name (GraftDocument *self);
gboolean graft_document_is_modified (GraftDocument *self);
/** Whether a worker is editing or saving; edits are refused meanwhile. */
gboolean graft_document_is_busy (GraftDocument *self);
/** For the owner of such a worker. */
void graft_document_set_busy (GraftDocument *self, gboolean busy);
/** Whether someone else has overwritten a file, so that the model's weights cannot be read. */
gboolean graft_document_is_stale (GraftDocument *self);

/* Editing. @recipe is one or more recipe lines, which become one step of the history or change nothing. */

gboolean graft_document_apply (GraftDocument *self, const char *recipe, GError **error);
/** For lines that take long. @job is copied, and must stay valid until @callback. */
void graft_document_apply_async (GraftDocument *self, const char *recipe, const GraftJob *job,
                                 GAsyncReadyCallback callback, gpointer user_data);
/** The same for a recipe from a file. @recipe: (transfer full) */
void graft_document_apply_recipe_async (GraftDocument *self, GraftRecipe *recipe, const GraftJob *job,
                                        GAsyncReadyCallback callback, gpointer user_data);
gboolean graft_document_apply_finish (GraftDocument *self, GAsyncResult *result, GError **error);
/** For a step that was tried on the current model, while the document is not busy. @step: (transfer full) */
void graft_document_commit (GraftDocument *self, GraftStep *step);
/** Returns: (nullable): what the edit just applied gave, such as its report; %NULL after an undo or redo */
const GraftStep *graft_document_get_last_step (GraftDocument *self);
/** Starts afresh from @history, as after a reload or a recovery. @history: (transfer full) */
void graft_document_replace_history (GraftDocument *self, GraftHistory *history);

/** Undoes or redoes until @position steps are applied. */
gboolean graft_document_go_to (GraftDocument *self, guint position, GError **error);

/* The graph on show: the main one, a node's body or a function. */

GraftGraph *graft_document_get_graph (GraftDocument *self);
/** Clears the selection. */
void graft_document_show_graph (GraftDocument *self, GraftId graph);

/* The selection is nothing, some nodes of one graph, or one value. It drops what an edit removes.
 * Selecting shows the graph that holds it, except for a value that the graph on show can read. */

void graft_document_select_nodes (GraftDocument *self, const GraftId *nodes, guint n_nodes);
void graft_document_select_node (GraftDocument *self, GraftId node);
/** Adds @node to the selected nodes, or takes it out. */
void graft_document_toggle_node (GraftDocument *self, GraftId node);
void graft_document_select_value (GraftDocument *self, GraftId value);
/** Selects the value that input @index of @reader reads, and remembers which of its edges was meant. */
void graft_document_select_edge (GraftDocument *self, GraftId reader, guint index);
void graft_document_clear_selection (GraftDocument *self);
/** Call after selecting from anywhere but the canvas. */
void graft_document_reveal_selection (GraftDocument *self);

gboolean graft_document_has_selection (GraftDocument *self);
/** Returns: (transfer none): in the order they were selected */
const GraftId *graft_document_get_selected_nodes (GraftDocument *self, guint *n_nodes);
gboolean graft_document_is_node_selected (GraftDocument *self, GraftId node);
/** Returns: (nullable): the selected node, if there is exactly one */
GraftNode *graft_document_get_selected_node (GraftDocument *self);
/** Returns: (nullable) */
GraftValue *graft_document_get_selected_value (GraftDocument *self);
/** Returns: (nullable): the node at the end of the selected edge. @index: (out): which input it is */
GraftNode *graft_document_get_selected_reader (GraftDocument *self, guint *index);

/* Preview sizes give symbols a value everywhere without editing the model. */

/** @size: 0 makes it a symbol again */
void graft_document_set_preview_size (GraftDocument *self, const char *symbol, gint64 size);
/** Returns: (transfer none): symbol names to `gint64 *`; replaced, never changed, so a worker may ref it */
GHashTable *graft_document_get_preview_sizes (GraftDocument *self);
