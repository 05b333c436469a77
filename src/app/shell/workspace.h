/* The window around one document, as a feature sees it.
 *
 * A feature has one `void graft_FEATURE_attach (GraftWorkspace *)`, called once the document is there;
 * the canvas attaches first. The document stays the same for the window's life. Closing the window
 * cancels its jobs and disposes of its widgets, so connect with g_signal_connect_object() and
 * let a callback from a worker hold a reference and expect G_IO_ERROR_CANCELLED.
 *
 * The signal `closed`, `void (GraftWorkspace *)`, says that the user has closed the window, with its
 * edits saved or knowingly dropped. */
#pragma once

#include <adwaita.h>

#include "app/document/document.h"

typedef struct _GraftCanvas GraftCanvas;

#define GRAFT_TYPE_WORKSPACE (graft_workspace_get_type ())
G_DECLARE_FINAL_TYPE (GraftWorkspace, graft_workspace, GRAFT, WORKSPACE, AdwApplicationWindow)

/** Returns: (nullable): the window that @widget, or the dialog that holds it, belongs to */
GraftWorkspace *graft_workspace_of (GtkWidget *widget);
/** Returns: (transfer none): %NULL only on the welcome page, before any feature attaches */
GraftDocument *graft_workspace_get_document (GraftWorkspace *self);
/** Whether the window is gone from the screen, and only a worker's callback still holds it. */
gboolean graft_workspace_is_closed (GraftWorkspace *self);

void graft_workspace_set_canvas (GraftWorkspace *self, GraftCanvas *canvas);
GraftCanvas *graft_workspace_get_canvas (GraftWorkspace *self);
/** Puts @companion left of the canvas, with half of the width. @companion: (nullable) */
void graft_workspace_set_companion (GraftWorkspace *self, GtkWidget *companion);

/* Places for widgets */

/** Builds a page when it is first shown, which keeps start-up short. Returns: (transfer floating) */
typedef GtkWidget *(*GraftPageFunc) (GraftWorkspace *workspace);

/** Pages stand in the order they are added. The action `win.show-page` takes @name. */
void graft_workspace_add_sidebar_page (GraftWorkspace *self, const char *name, const char *title,
                                       GraftPageFunc build);
/** Returns: (transfer none) (nullable): the page, built if need be */
GtkWidget *graft_workspace_show_sidebar_page (GraftWorkspace *self, const char *name);
/** Shows @count, unless 0, beside the page's title; in red if @urgent. */
void graft_workspace_set_sidebar_badge (GraftWorkspace *self, const char *name, guint count, gboolean urgent);

/** The panel under the canvas starts hidden; the action `win.show-panel` toggles it. */
void graft_workspace_set_panel (GraftWorkspace *self, GraftPageFunc build);
/** Returns: (transfer none): the panel's widget, built if need be */
GtkWidget *graft_workspace_show_panel (GraftWorkspace *self);

typedef enum
{
  GRAFT_SLOT_HEADER,     /* the header bar, before Tools */
  GRAFT_SLOT_PATH_START, /* the bar above the canvas */
  GRAFT_SLOT_PATH_END,
  GRAFT_SLOT_NOTICES, /* the full width under the header bar */
  GRAFT_SLOT_INSPECTOR,
  GRAFT_N_SLOTS
} GraftSlot;

void graft_workspace_add_widget (GraftWorkspace *self, GraftSlot slot, GtkWidget *widget);

/* Actions. Add them with g_action_map_add_action_entries() on the workspace; they are `win.NAME`. */

typedef enum
{
  GRAFT_MENU_VIEW, /* the View menu above the canvas */
  GRAFT_MENU_VIEW_DETAIL,
  GRAFT_MENU_VIEW_FOLDING,
  GRAFT_MENU_EXPORT, /* the main menu, after Save As */
  GRAFT_N_MENUS
} GraftMenu;

/** The Tools menu is written out in workspace.ui. */
void graft_workspace_add_menu_item (GraftWorkspace *self, GraftMenu menu, const char *label,
                                    const char *detailed_action);

typedef enum
{
  GRAFT_SHORTCUTS_GENERAL,
  GRAFT_SHORTCUTS_VIEW,
  GRAFT_SHORTCUTS_NAVIGATE,
  GRAFT_SHORTCUTS_EDIT,
} GraftShortcutGroup;

/**
 * Binds keys, such as `<Control>r|F5`, and lists them in the shortcuts window. The focused widget
 * sees a key first, so `Delete` is safe beside text fields.
 *
 * @detailed_action: (nullable): %NULL only lists keys that a widget handles itself
 */
void graft_workspace_add_shortcut (GraftWorkspace *self, GraftShortcutGroup group, const char *title,
                                   const char *keys, const char *detailed_action);
/** Enables or disables `win.NAME`, given NAME. */
void graft_workspace_enable_action (GraftWorkspace *self, const char *name, gboolean enabled);

/* Talking to the user. All text is plain, not markup, and may be invalid UTF-8. */

void graft_workspace_toast (GraftWorkspace *self, const char *text);
/** A toast with an Undo button, for an edit whose effect may be out of sight. */
void graft_workspace_toast_undo (GraftWorkspace *self, const char *text);
/** A dialog; nothing for G_IO_ERROR_CANCELLED. */
void graft_workspace_show_error (GraftWorkspace *self, const char *heading, const GError *error);

/** Returns: (transfer none): a dialog, not yet presented, with a `cancel` response. @body: (nullable) */
AdwMessageDialog *graft_question_new (GtkWindow *parent, const char *heading, const char *body);

/** @error: (nullable): why the edit was refused */
typedef void (*GraftAppliedFunc) (GraftWorkspace *workspace, gpointer data, const GError *error);

/**
 * Applies everyday lines: on a worker, unless the model is small. @done is mostly called before this returns,
 * later if the edit takes long, and not at all if the window closes first.
 *
 * @destroy: (nullable): frees @data either way
 */
void graft_workspace_apply (GraftWorkspace *self, const char *recipe, GraftAppliedFunc done, gpointer data,
                            GDestroyNotify destroy);
/** For lines that take long on any model; toasts the result. @title: such as "Simplifying" */
void graft_workspace_apply_slowly (GraftWorkspace *self, const char *title, const char *recipe);

typedef void (*GraftPathFunc) (GraftWorkspace *workspace, const char *path, gpointer user_data);

/**
 * Asks for a file, starting in the model's folder; @chosen is not called if the user cancels.
 *
 * @save_name: (nullable): the name to suggest for a file to write; %NULL asks for one to read
 * @patterns: (nullable): such as `*.npy;*.pb`
 * @destroy: (nullable): frees @user_data either way
 */
void graft_workspace_choose_file (GraftWorkspace *self, const char *title, const char *save_name,
                                  const char *patterns, GraftPathFunc chosen, gpointer user_data,
                                  GDestroyNotify destroy);

/** Opens @path, or an unsaved @model, in a window of its own. */
void graft_workspace_open_path (GraftWorkspace *self, const char *path);
void graft_workspace_open_model (GraftWorkspace *self, const GraftModel *model);
