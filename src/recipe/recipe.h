/* Recipes: lines of text that edit a model. docs/recipes.md lists the lines. */
#pragma once

#include "infer/infer.h"

typedef struct _GraftEvidence GraftEvidence;
typedef struct _GraftRecipe GraftRecipe;

/* What applying a recipe gave. It owns its fields and never changes. */
typedef struct
{
  GraftModel *model; /* frozen */
  GraftShapes *shapes;
  char *description;  /* in plain words, valid UTF-8 */
  char *lines;        /* what was applied, each ending in a newline, with imported tensors written out */
  char *notes;        /* what the other lines have to say, in whole lines; often empty */
  GPtrArray *reports; /* a GraftReport for each transform */
  GError *refusal;    /* only from graft_recipe_try() */
  GraftId node;       /* the node that was added last, or 0 */
  gboolean costly;    /* it ran a transform, so applying it again takes long */
} GraftStep;

GraftRecipe *graft_recipe_new (void);
/** For lines that the program wrote, whose numbers would mean nothing in an error. */
GraftRecipe *graft_recipe_new_unseen (const char *text);
void graft_recipe_free (GraftRecipe *recipe);

/** Appends one or more lines. Files that they name are relative to the working folder. */
void graft_recipe_add_text (GraftRecipe *recipe, const char *text);
/** Appends the lines of a file. Files that they name are relative to its folder. */
gboolean graft_recipe_add_file (GraftRecipe *recipe, const char *path, GError **error);
/** Whether it has nothing but comments and blank lines. */
gboolean graft_recipe_is_empty (const GraftRecipe *recipe);

/**
 * Applies every line or none, on any thread. An error gives the line, unless the recipe is one line
 * of text.
 *
 * @model: frozen
 * @shapes: (nullable): those of @model, inferred without options
 * Returns: (transfer full)
 */
GraftStep *graft_recipe_apply (const GraftRecipe *recipe, const GraftModel *model, const GraftShapes *shapes,
                               const GraftJob *job, GError **error);
/**
 * The same for a caller that shows the reports whatever they say. With a refusal the step has no model,
 * unless that is GRAFT_ERROR_UNVERIFIED: then it is whole, and committing it gives consent.
 *
 * @evidence: (nullable): for every transform's proof; its references are for the last one
 * Returns: (transfer full): never %NULL
 */
GraftStep *graft_recipe_try (const GraftRecipe *recipe, const GraftModel *model, const GraftShapes *shapes,
                             const GraftEvidence *evidence, const GraftJob *job);
/** The same as graft_recipe_apply() for lines that the user has not seen. */
GraftStep *graft_recipe_apply_text (const char *text, const GraftModel *model, const GraftShapes *shapes,
                                    const GraftJob *job, GError **error);

/** Returns: (transfer full): how each line is written, one to a line */
char *graft_recipe_dup_usage (void);

/** Returns: (transfer full): its notes and reports, in whole lines of valid UTF-8 */
char *graft_step_dup_text (const GraftStep *step);
void graft_step_free (GraftStep *step);

/** Returns: (transfer full): a frozen model without nodes, in the oldest IR version from 8 that has @opset */
GraftModel *graft_recipe_new_model (int opset, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftRecipe, graft_recipe_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftStep, graft_step_free)
