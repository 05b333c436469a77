/* The program: its command line and its windows, one for each model. */
#pragma once

#include "app/shell/workspace.h"

#define GRAFT_TYPE_APPLICATION (graft_application_get_type ())
G_DECLARE_FINAL_TYPE (GraftApplication, graft_application, GRAFT, APPLICATION, AdwApplication)

/* What fills the shell's windows. */
typedef struct
{
  void (*attach) (GraftWorkspace *workspace); /* once the window has its document */
  void (*greet) (GraftWorkspace *workspace);  /* when it shows the welcome page */
} GraftFeatures;

/** @features: must outlast the application */
GraftApplication *graft_application_new (GApplicationFlags flags, const GraftFeatures *features);
/** Starts reading the file that a command-line @argument names, while GTK is still starting. */
void graft_application_preload (GraftApplication *self, const char *argument);

/** Returns: (transfer none): the window that has @path open, else one that has begun to load it */
GraftWorkspace *graft_application_open_path (GraftApplication *self, const char *path);
/** Returns: (transfer none): a window on @model, which has no file yet */
GraftWorkspace *graft_application_open_model (GraftApplication *self, const GraftModel *model);
