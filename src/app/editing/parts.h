/* What the files of this folder share. */
#pragma once

#include "app/editing/editing.h"
#include "app/shell/text.h"
#include "recipe/line.h"
#include "recipe/proposal.h"

void graft_editing_attach_actions (GraftWorkspace *workspace);
void graft_editing_attach_canvas (GraftWorkspace *workspace);
void graft_editing_attach_prompts (GraftWorkspace *workspace);
void graft_editing_attach_recipe_files (GraftWorkspace *workspace);
void graft_editing_attach_recovery (GraftWorkspace *workspace);

GtkWidget *graft_history_page_new (GraftWorkspace *workspace);
void graft_palette_present (GraftWorkspace *workspace, const GraftPlacement *placement);
/** @reader: (nullable): the node, and which of its inputs, through which the user came to @value */
void graft_constant_editor_present (GraftWorkspace *workspace, const GraftValue *value,
                                    const GraftNode *reader, guint input);

/** Applies @recipe, which it frees, and shows what the edit has to report or else what it did. */
gboolean graft_editing_apply (GraftWorkspace *workspace, char *recipe);
/** Shows what the edit just applied has to report, or else what it did. */
void graft_editing_announce (GraftWorkspace *workspace);

/** Returns: (nullable): the selected value, or the first output of the one selected node */
GraftValue *graft_editing_get_subject (GraftDocument *document);
/** Whether the constant editor can show @value, which may be %NULL. */
gboolean graft_editing_holds_data (const GraftValue *value);
/** Returns: (transfer none): a question with a Cancel button, not yet presented */
AdwMessageDialog *graft_editing_new_question (GtkWindow *parent, const char *heading, const char *body);
/** Shows @text, which may be invalid UTF-8, in @label with one of the styles "error", "warning" or "". */
void graft_editing_set_status (GtkLabel *label, const char *text, const char *style);
/** Puts @field, with @name beside it, in a row of @grid. */
void graft_editing_add_field (GtkGrid *grid, int row, const char *name, GtkWidget *field);
