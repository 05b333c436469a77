/* Drives the real application, in this process, with real pointer and key events.
 *
 * Every action returns once the application has handled it and drawn the result. What a worker
 * finishes later is awaited with UI_WAIT_UNTIL(). A wait that never ends fails the test, after
 * printing the texts on screen.
 *
 * A widget is found among those on screen, in any window, dialog or popover, by its widget name,
 * its .ui id, its label, title, placeholder or tooltip, or its graft_set_accessible_name(). */
#pragma once

#include "app/shell/workspace.h"

/** Instead of g_test_init(): starts an X server of its own, a scratch HOME and the application. */
void ui_init (int *argc, char ***argv);
/** Instead of g_test_run(); ends with ui_wait_finalized(). */
int ui_run (void);

/** Returns: (transfer full): @name in the scratch folder */
char *ui_path (const char *name);

/** Each returns (transfer none) a focused window on the loaded model, with nothing left to do. */
GraftWorkspace *ui_open (const char *path);
/** Saves @model as model.onnx in a fresh folder first. */
GraftWorkspace *ui_open_model (const GraftModel *model);
/** The same for the text form of support/model-text.h. */
GraftWorkspace *ui_open_text (const char *text);
/** Destroys the window unasked, and checks that it and its document are finalized. */
void ui_close (GraftWorkspace *workspace);
/** With all windows closed, waits until no widget and no object of ours is left. */
void ui_wait_finalized (void);

/** Each returns (transfer none) that of the newest window with a model; there must be one. */
GraftDocument *ui_document (void);
GraftModel *ui_model (void);

/** Applies lines that must not be refused, without waiting for the picture. */
void ui_apply (GraftWorkspace *workspace, const char *lines);

/** Runs the main loop a little. Returns: %FALSE once @deadline has passed */
gboolean ui_spin (gint64 deadline);
gint64 ui_deadline (void);
G_NORETURN void ui_fail (const char *place, const char *awaited);

/* As a call, so that compilers do not warn of a variable that only the main loop changes. */
static inline gboolean
ui_is_pending (gboolean done)
{
  return !done;
}

#define UI_WAIT_UNTIL(condition)                                                                             \
  for (gint64 ui_end = ui_deadline (); ui_is_pending (!!(condition));)                                       \
    if (!ui_spin (ui_end))                                                                                   \
  ui_fail (G_STRLOC, #condition)

/** Waits until sent events are handled and every window is drawn. */
void ui_settle (void);
/** Waits until @workspace has no job, and its canvas shows the model as it is. */
void ui_wait_idle (GraftWorkspace *workspace);

/** Returns: (nullable): without waiting. @within: (nullable) */
GtkWidget *ui_lookup (GtkWidget *within, const char *name);
/** Waits for it. */
GtkWidget *ui_find (const char *name);
/** Whether a label or field on screen contains @text. @within: (nullable) */
gboolean ui_shows (GtkWidget *within, const char *text);

/** Returns: (transfer none) (nullable): the newest window on screen */
GtkWindow *ui_get_top_window (void);
/** Gives the newest window the keyboard; clicks and keys do so themselves. */
void ui_focus_top_window (void);
/** Does so for @window, without waiting. Returns: whether the keyboard moved */
gboolean ui_focus_window (GtkWindow *window);
/** Scrolls the widget into sight and clicks its middle. */
void ui_click (const char *name);
void ui_click_widget (GtkWidget *widget);
/** @x and @y are in @widget's coordinates. @button: 1 to 3, or 4 and 5 for the wheel */
void ui_click_at (GtkWidget *widget, double x, double y, int button);
void ui_double_click_at (GtkWidget *widget, double x, double y);
void ui_move_to (GtkWidget *widget, double x, double y);
void ui_drag (GtkWidget *widget, double x, double y, double to_x, double to_y);
/** For a place that must outlast the widget. */
graphene_point_t ui_locate_on_screen (GtkWidget *widget, double x, double y);

/** As xdotool names them, apart by spaces: `ctrl+z`, `Down Down Return`. */
void ui_key (const char *keys);
/** Holds a modifier such as `shift` down, or lets it go. */
void ui_hold (const char *key, gboolean down);
void ui_type (const char *text);
/** Clicks a field, replaces its text and presses Return. */
void ui_fill (const char *name, const char *text);

/** Opens a list or a menu, and clicks an item. */
void ui_choose (const char *list, const char *item);
/** Opens the Tools menu, and clicks each part of a @path such as `Deploy/Change Opset…`. */
void ui_click_tool (const char *path);
/** The same, and waits for the transform panel. */
void ui_open_transform (const char *path);
/** Presses the panel's Apply, and waits for the first edit of the model. */
void ui_apply_transform (GraftWorkspace *workspace);
/** Brings the node into sight first. */
void ui_click_node (GraftWorkspace *workspace, const char *name, int button);

/** Returns: the name of the one selected node, or "" */
const char *ui_get_selected_name (GraftDocument *document);
/** Those that are not undone. */
guint ui_count_edits (void);
/** Checks the declared shape of an input or output. */
void ui_assert_shape (const GraftModel *model, GraftRole role, guint index, const char *want);

#define UI_CHOOSER_STAND_IN "chooser-stand-in"

/** Whether it is GTK's file chooser, or what stands in for it under the sanitizers. @window: (nullable) */
gboolean ui_is_chooser (GtkWindow *window);
/** Answers the open file chooser. */
void ui_choose_file (const char *path);

/** Writes NAME.png into the folder $GRAFT_SCREENSHOTS; nothing if that is unset. */
void ui_screenshot (const char *name);
