#include "recipe/recipe.h"

#include "line/words.h"
#include "ops/schema/schema.h"
#include "recipe/verbs.h"
#include "recipe/version.h"
#include "transform/opset/set-opset.h"

typedef struct
{
  char *text;
  char *path; /* nullable: the file that it is from */
  guint number;
} Line;

struct _GraftRecipe
{
  GArray *lines;
  guint n_typed; /* lines not from a file, blank ones included */
  gboolean is_unseen;
};

static void
line_clear (gpointer data)
{
  Line *line = data;

  g_free (line->text);
  g_free (line->path);
}

GraftRecipe *
graft_recipe_new (void)
{
  GraftRecipe *recipe = g_new0 (GraftRecipe, 1);

  recipe->lines = g_array_new (FALSE, FALSE, sizeof (Line));
  g_array_set_clear_func (recipe->lines, line_clear);
  return recipe;
}

void
graft_recipe_free (GraftRecipe *recipe)
{
  g_array_unref (recipe->lines);
  g_free (recipe);
}

/* Returns: the number of the last line */
static guint
add_lines (GraftRecipe *recipe, const char *text, const char *path, guint number)
{
  while (*text != '\0')
    {
      gsize length;
      Line line;

      text = graft_recipe_skip_mark (text);
      length = strcspn (text, "\r\n");
      line = (Line){ g_strndup (text, length), g_strdup (path), ++number };
      if (graft_words_are_absent (line.text))
        line_clear (&line);
      else
        g_array_append_val (recipe->lines, line);

      text += length;
      text += *text == '\r';
      text += *text == '\n';
    }
  return number;
}

void
graft_recipe_add_text (GraftRecipe *recipe, const char *text)
{
  recipe->n_typed = add_lines (recipe, text, NULL, recipe->n_typed);
}

GraftRecipe *
graft_recipe_new_unseen (const char *text)
{
  GraftRecipe *recipe = graft_recipe_new ();

  recipe->is_unseen = TRUE;
  graft_recipe_add_text (recipe, text);
  return recipe;
}

gboolean
graft_recipe_add_file (GraftRecipe *recipe, const char *path, GError **error)
{
  g_autofree char *text = NULL, *upgraded = NULL;
  gsize length;

  if (!g_file_get_contents (path, &text, &length, error))
    return FALSE;

  /* Windows PowerShell redirects to UTF-16. */
  if (g_str_has_prefix (text, "\xff\xfe") || g_str_has_prefix (text, "\xfe\xff"))
    {
      g_autofree char *wide = g_steal_pointer (&text);

      text = g_convert (wide, length, "UTF-8", "UTF-16", NULL, &length, NULL);
    }
  if (text == NULL || strlen (text) != length)
    return graft_fail (error, GRAFT_ERROR_FORMAT, _ ("%s is not a recipe, which is a text file in UTF-8."),
                       path);

  upgraded = graft_recipe_upgrade (text);
  add_lines (recipe, upgraded, path, 0);
  return TRUE;
}

gboolean
graft_recipe_is_empty (const GraftRecipe *recipe)
{
  return recipe->lines->len == 0;
}

char *
graft_step_dup_text (const GraftStep *step)
{
  g_autoptr (GString) text = g_string_new (step->notes);

  for (guint i = 0; i < step->reports->len; i++)
    {
      g_autofree char *report = graft_report_to_string (step->reports->pdata[i]);

      g_string_append (text, report);
    }
  return g_utf8_make_valid (text->str, -1);
}

void
graft_step_free (GraftStep *step)
{
  g_clear_pointer (&step->model, graft_model_unref);
  g_clear_pointer (&step->shapes, graft_shapes_unref);
  g_free (step->description);
  g_free (step->lines);
  g_free (step->notes);
  g_clear_pointer (&step->reports, g_ptr_array_unref);
  g_clear_error (&step->refusal);
  g_free (step);
}

typedef struct
{
  GraftStep *step;
  GString *lines;
  GString *notes;
  const GraftEvidence *evidence;
  const Line *last_transform;
  guint n_edits; /* lines other than those that only add a tensor for a later one */

  /* A run of renames shares one copy of the model, and one inference. */
  gboolean is_open;
  gboolean owes_inference;
} Progress;

static gboolean
infer_again (Progress *progress, const GraftJob *job, GError **error)
{
  GraftStep *step = progress->step;
  g_autoptr (GraftShapes) before = g_steal_pointer (&step->shapes);

  progress->owes_inference = FALSE;
  step->shapes = graft_infer (step->model, &(GraftInferOptions){ .earlier = before }, job, error);
  if (step->shapes != NULL)
    graft_build_follow_shapes (step->model, before, step->shapes);
  return step->shapes != NULL;
}

/* Faults, and sizes that depend on data, are named after values, so even a rename calls for inference. */
static gboolean
close_copy (Progress *progress, const GraftJob *job, GError **error)
{
  if (progress->owes_inference && !infer_again (progress, job, error))
    return FALSE;
  if (progress->is_open)
    graft_model_freeze (progress->step->model);
  progress->is_open = FALSE;
  return TRUE;
}

static gboolean
settle (Progress *progress, const GraftRequest *request, gboolean is_sorted, GError **error)
{
  const GraftStep *step = progress->step;
  gboolean keeps_shapes = (request->verb->flags & GRAFT_VERB_NO_SHAPES) != 0;
  gboolean is_light = keeps_shapes || request->only_renamed;
  g_autoptr (GPtrArray) graphs = is_sorted && is_light ? NULL : graft_model_list_graphs (step->model);

  for (guint i = 0; graphs != NULL && i < graphs->len; i++)
    graft_graph_sort (graphs->pdata[i]);
  progress->owes_inference |= !keeps_shapes;
  return is_light || close_copy (progress, request->job, error);
}

/* New weights and the node that reads them are one edit to the person who asked for the node. */
static void
note_description (Progress *progress, const char *description, gboolean is_edit)
{
  if (progress->n_edits == 0)
    {
      g_free (progress->step->description);
      progress->step->description = g_strdup (description);
    }
  progress->n_edits += is_edit;
}

/* Any other line gets a copy of its own, so that lines give the same model together as one by one. */
static GraftModel *
open_copy (Progress *progress)
{
  GraftStep *step = progress->step;
  g_autoptr (GraftModel) previous = progress->is_open ? NULL : step->model;

  if (previous != NULL)
    step->model = graft_model_copy (previous);
  progress->is_open = TRUE;
  return step->model;
}

/* A name in another encoding would go into the model as bytes that other programs cannot read. */
static gboolean
check_encoding (const Line *line, GStrv words, GError **error)
{
  if (line->path == NULL || g_utf8_validate (line->text, -1, NULL))
    return TRUE;
  for (guint i = 0; words[i] != NULL; i++)
    if (!g_utf8_validate (words[i], -1, NULL))
      return graft_fail (error, GRAFT_ERROR_FORMAT,
                         _ ("“%s” is not in UTF-8. Save the recipe in that encoding."), words[i]);
  return TRUE;
}

static gboolean
apply_verb (Progress *progress, const char *const *words, const char *folder, const GraftJob *job,
            GError **error)
{
  GraftStep *step = progress->step;
  gboolean is_sorted = progress->is_open;
  g_auto (GraftRequest) request = { .folder = folder,
                                    .job = job,
                                    .model = open_copy (progress),
                                    .shapes = step->shapes,
                                    .report = progress->notes };
  const GraftVerb *verb = graft_verb_find (words[0], error);

  if (verb == NULL || !graft_request_parse (&request, verb, words + 1, error)
      || !verb->apply (&request, error) || !settle (progress, &request, is_sorted, error))
    return FALSE;

  graft_request_write (&request, progress->lines);
  note_description (progress, request.description, !request.added_tensor);
  if (request.added_node != 0)
    step->node = request.added_node;
  return TRUE;
}

/* A lack of consent sets @error, but the recipe goes on. */
static gboolean
apply_transform (Progress *progress, const GraftTransform *transform, const char *const *words,
                 const GraftTransformOptions *options, GError **error)
{
  GraftStep *step = progress->step;
  GraftModel *model;
  GraftShapes *shapes;
  GraftReport *report = graft_transform_run (transform, words + 1, step->model, options, &model, &shapes);

  g_ptr_array_add (step->reports, report);
  if (report->refusal != NULL)
    g_propagate_error (error, g_error_copy (report->refusal));
  if (model == NULL)
    return FALSE;

  graft_model_unref (step->model);
  graft_shapes_unref (step->shapes);
  step->model = model;
  step->shapes = shapes;
  step->costly = TRUE;
  g_string_append (progress->lines, report->line);
  note_description (progress, report->description, TRUE);
  return TRUE;
}

static gboolean
apply_line (Progress *progress, const Line *line, const GraftJob *job, GError **error)
{
  static const char *const renaming_verbs[] = { "rename", "rename-node", NULL };
  g_auto (GStrv) words = graft_words_split (line->text, error);
  g_autofree char *folder = line->path != NULL ? g_path_get_dirname (line->path) : NULL;
  GraftEvidence evidence = progress->evidence != NULL ? *progress->evidence : (GraftEvidence){ NULL };
  const GraftTransform *transform = words != NULL ? graft_transform_find (words[0]) : NULL;

  if (words == NULL || !check_encoding (line, words, error))
    return FALSE;
  if (!g_strv_contains (renaming_verbs, words[0]) && !close_copy (progress, job, error))
    return FALSE;
  if (transform == NULL)
    return apply_verb (progress, (const char *const *) words, folder, job, error);
  if (line != progress->last_transform)
    evidence = (GraftEvidence){ evidence.inputs, NULL, evidence.tolerance, .is_optional = TRUE };
  return apply_transform (progress, transform, (const char *const *) words,
                          &(GraftTransformOptions){ progress->step->shapes, folder, &evidence, job }, error);
}

static const Line *
find_last_transform (const GraftRecipe *recipe)
{
  for (guint i = recipe->lines->len; i-- > 0;)
    {
      g_auto (GStrv) words = graft_words_split (g_array_index (recipe->lines, Line, i).text, NULL);

      if (words != NULL && graft_transform_find (words[0]) != NULL)
        return &g_array_index (recipe->lines, Line, i);
    }
  return NULL;
}

static void
locate_error (const GraftRecipe *recipe, const Line *line, GError **error)
{
  char *valid;

  if (error == NULL || g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  if (line->path != NULL)
    g_prefix_error (error, _ ("%s, line %u: "), line->path, line->number);
  else if (recipe->lines->len > 1 && !recipe->is_unseen)
    g_prefix_error (error, _ ("Line %u: "), line->number);

  valid = g_utf8_make_valid ((*error)->message, -1);
  g_free ((*error)->message);
  (*error)->message = valid;
}

static char *
describe_all (const char *first, guint n_edits)
{
  if (first == NULL)
    return g_strdup (_ ("No change"));
  if (n_edits <= 1)
    return g_strdup (first);

  /* Translators: the description of the first edit, then how many follow it */
  return g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%s, and %u more edit", "%s, and %u more edits", n_edits - 1), first,
      n_edits - 1);
}

/* Returns: whether every line was applied */
static gboolean
apply_lines (Progress *progress, const GraftRecipe *recipe, const GraftJob *job)
{
  GraftStep *step = progress->step;
  gboolean applied = TRUE;

  if (graft_evidence_has_sample (progress->evidence) && progress->last_transform == NULL)
    return graft_fail (
        &step->refusal, GRAFT_ERROR_REFUSED,
        _ ("Inputs and references are for the proof of a transform, and no line here is one."));
  for (guint i = 0; i < recipe->lines->len && applied; i++)
    {
      const Line *line = &g_array_index (recipe->lines, Line, i);
      g_autoptr (GError) error = NULL;

      if (recipe->lines->len > 1)
        graft_job_report (job, (double) i / recipe->lines->len, _ ("Applying edits"));
      applied = graft_job_check (job, &error) && apply_line (progress, line, job, &error)
                && (i + 1 < recipe->lines->len || error != NULL || close_copy (progress, job, &error));
      if (error != NULL && (!applied || step->refusal == NULL))
        {
          locate_error (recipe, line, &error);
          g_clear_error (&step->refusal);
          step->refusal = g_steal_pointer (&error);
        }
    }
  return applied;
}

GraftStep *
graft_recipe_try (const GraftRecipe *recipe, const GraftModel *model, const GraftShapes *shapes,
                  const GraftEvidence *evidence, const GraftJob *job)
{
  GraftStep *step = g_new0 (GraftStep, 1);
  g_autoptr (GString) notes = g_string_new (NULL);
  g_autofree char *first = NULL;
  Progress progress = { step, g_string_new (NULL), notes, evidence,
                        evidence != NULL ? find_last_transform (recipe) : NULL };

  step->reports = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_report_unref);
  step->shapes = shapes != NULL ? graft_shapes_ref (shapes) : graft_infer (model, NULL, job, &step->refusal);
  step->model = graft_model_ref (model);
  if (step->shapes == NULL || !apply_lines (&progress, recipe, job))
    g_clear_pointer (&step->model, graft_model_unref);

  first = step->description;
  step->description = describe_all (first, progress.n_edits);
  step->lines = g_string_free (progress.lines, FALSE);
  step->notes = g_utf8_make_valid (notes->str, -1);
  return step;
}

GraftStep *
graft_recipe_apply (const GraftRecipe *recipe, const GraftModel *model, const GraftShapes *shapes,
                    const GraftJob *job, GError **error)
{
  g_autoptr (GraftStep) step = graft_recipe_try (recipe, model, shapes, NULL, job);

  if (step->refusal == NULL)
    return g_steal_pointer (&step);
  g_propagate_error (error, g_steal_pointer (&step->refusal));
  return NULL;
}

GraftStep *
graft_recipe_apply_text (const char *text, const GraftModel *model, const GraftShapes *shapes,
                         const GraftJob *job, GError **error)
{
  g_autoptr (GraftRecipe) recipe = graft_recipe_new_unseen (text);

  return graft_recipe_apply (recipe, model, shapes, job, error);
}

GraftModel *
graft_recipe_new_model (int opset, GError **error)
{
  GraftModel *model;

  if (opset < 1 || opset > graft_schema_newest_opset (""))
    {
      graft_fail (error, GRAFT_ERROR_REFUSED, _ ("There is no opset %d. The newest that Graft knows is %d."),
                  opset, graft_schema_newest_opset (""));
      return NULL;
    }

  model = graft_model_new ();
  model->ir_version = MAX (8, graft_opset_get_ir_version (opset));
  model->producer_name = graft_model_intern (model, "Graft");
  model->graph->name = graft_model_intern (model, "main");
  graft_model_set_opset (model, "", opset);
  graft_model_freeze (model);
  return model;
}
