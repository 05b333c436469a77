/* Shared by the files of the shell. */
#pragma once

#include "app/shell/application.h"
#include "app/shell/job-bar.h"
#include "app/shell/loader.h"
#include "app/shell/sidebar.h"

struct _GraftWorkspace
{
  AdwApplicationWindow parent_instance;

  AdwWindowTitle *title;
  GtkWidget *start_tools, *end_tools; /* the header's buttons that need a document */
  GtkWidget *sidebar_button;
  GtkPopover *recent_popover;
  GtkMenuButton *main_button, *tools_button;
  GMenuModel *main_menu, *tools_menu;
  GtkWidget *undo_button, *redo_button;
  AdwToastOverlay *toasts;
  GraftJobBar *jobs;
  AdwBin *content;
  GMenu *menus[GRAFT_N_MENUS];
  GtkBox *slots[GRAFT_N_SLOTS];

  /* From editor.ui, once there is a document. */
  GraftSidebar *sidebar;
  AdwBin *canvas_bin, *companion_bin;
  AdwBin *panel_bin;
  GtkWidget *reload_notice; /* once needed */

  const GraftFeatures *features;
  GraftDocument *document;
  GraftLoader *loader; /* while loading */
  GraftPageFunc build_panel;
  AdwToast *toast; /* weak */
  GtkShortcutController *shortcuts;
  GArray *shortcut_listings;
  GtkFileChooserNative *chooser; /* while open */
  struct _GraftSave *writing;    /* while a save has the document */
  GCancellable *editing;         /* unowned: while a worker makes an everyday edit */
  gboolean sidebar_gave_way;     /* to the panel, and comes back when that closes */
  gboolean asking_to_close, closed;
};

GraftWorkspace *graft_workspace_new (GtkApplication *application, const GraftFeatures *features);

/** Whether it shows the welcome page or an error, and so can take a model. */
gboolean graft_workspace_is_vacant (GraftWorkspace *self);
/** Returns: (nullable): the file that it has open or is loading */
const char *graft_workspace_get_path (GraftWorkspace *self);
/** Whether nothing is loading, saving or working. */
gboolean graft_workspace_is_idle (GraftWorkspace *self);

void graft_workspace_show_welcome (GraftWorkspace *self);
void graft_workspace_load (GraftWorkspace *self, GraftLoader *loader);
/** Builds the editor around @document and attaches the features. */
void graft_workspace_set_document (GraftWorkspace *self, GraftDocument *document);
/** Closes without asking. */
void graft_workspace_finish_closing (GraftWorkspace *self);

/* Each part of the shell adds its actions to a new window, or once it has a document. */

void graft_workspace_init_opening (GraftWorkspace *self);
void graft_workspace_init_shortcuts (GraftWorkspace *self);
void graft_workspace_attach_panes (GraftWorkspace *self);
void graft_workspace_attach_history (GraftWorkspace *self);
void graft_workspace_attach_saving (GraftWorkspace *self);
void graft_workspace_attach_reloading (GraftWorkspace *self);

/** Waits for an edit that graft_workspace_apply() has left to a worker, and commits it. */
void graft_workspace_finish_editing (GraftWorkspace *self);
/** Asks what to do about a file that someone else has written. */
void graft_workspace_offer_reload (GraftWorkspace *self);
void graft_workspace_refuse_remote_file (GraftWorkspace *self);
void graft_workspace_dismiss_toast (GraftWorkspace *self);
void graft_workspace_dismiss_chooser (GraftWorkspace *self);
