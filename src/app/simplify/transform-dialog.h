/* Sets a transform up, runs it as one step of the history, and shows what it did to the operators. */
#pragma once

#include "app/shell/workspace.h"

#define GRAFT_TYPE_TRANSFORM_DIALOG (graft_transform_dialog_get_type ())
G_DECLARE_FINAL_TYPE (GraftTransformDialog, graft_transform_dialog, GRAFT, TRANSFORM_DIALOG, AdwWindow)

/* Texts are translated already. */
typedef struct
{
  const char *title;
  const char *introduction;
  const char *confirm_label;
  const char *activity;

  /** Returns: (transfer full): recipe lines, of which the last takes --unverified and has no newline */
  char *(*write_recipe) (GtkWidget *form);
} GraftTransformSetup;

/** @form: (transfer floating) (nullable): the fields that @setup reads */
void graft_transform_dialog_present (GraftWorkspace *workspace, const GraftTransformSetup *setup,
                                     GtkWidget *form);
