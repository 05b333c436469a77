/* A small dialog whose fields become a recipe. */
#pragma once

#include "app/editing/offers.h"
#include "app/shell/workspace.h"

#define GRAFT_PROMPT_MAX_FIELDS 3

typedef struct
{
  const char *subtitle;
  GraftId node; /* or 0 */
  guint input;
} GraftPromptSubject;

/* What the user has entered. */
typedef struct
{
  GraftDocument *document;
  GraftPromptSubject subject;
  const char *texts[GRAFT_PROMPT_MAX_FIELDS];
  gboolean is_checked;
  guint field;  /* the one being typed in */
  gsize cursor; /* in its bytes */
} GraftAnswers;

/* Its texts are not translated yet. */
typedef struct
{
  const char *title;
  const char *confirm;
  char *(*write) (const GraftAnswers *answers);   /* returns a recipe, or %NULL to do nothing */
  const char *fields[GRAFT_PROMPT_MAX_FIELDS][2]; /* a label, and an example */

  /* Nullable. */
  GraftOffers *(*suggest) (const GraftAnswers *answers);
  void (*finish) (GraftDocument *document);
  const char *check; /* the label of a check box */
} GraftPromptForm;

/**  @texts: (nullable): what the fields start out with */
void graft_prompt_present (GraftWorkspace *workspace, const GraftPromptForm *form,
                           const GraftPromptSubject *subject, const char *const *texts);
