/* Undo, recipe files and the recovery journal. */
#include "model/io.h"
#include "recipe/journal.h"
#include "recipe/support.h"
#include "support/scratch.h"
#include "tensor/numpy/npy.h"

#include <glib/gstdio.h>

#define MODEL                                                                                                \
  "input x float32[1,300]; init k float32[300]=ones; a = Mul(x, k); y = Relu(a); output y float32[1,300]"

static void
save (GraftHistory *history, const char *path)
{
  g_assert_true (graft_model_save (graft_history_get_model (history), path, NULL, NULL));
  graft_history_mark_saved (history, graft_history_get_version (history));
}

/* Imports a tensor from a file that is gone afterwards. */
static void
import_tensor (GraftHistory *history)
{
  g_autoptr (GraftTensor) tensor = test_tensor ("float32[300]=random");
  g_autofree char *path = test_path ("k.npy");
  g_autofree char *line = g_strconcat ("set-tensor k ", path, NULL);

  g_assert_true (graft_npy_write (path, tensor, NULL));
  commit_text (history, line);
  g_assert_cmpint (g_unlink (path), ==, 0);
}

static void
test_steps (void)
{
  g_autoptr (GraftHistory) history = history_from_text (MODEL);

  commit_text (history, "set-tensor b float32[]=1\ninsert a Add b");
  graft_history_mark_saved (history, graft_history_get_version (history));
  commit_text (history, "rename y z\ndelete a");
  g_assert_cmpstr (graft_history_get_description (history, 1), ==, "Insert Add after “a”");
  g_assert_cmpstr (graft_history_get_description (history, 2), ==, "Rename “y” to “z”, and 1 more edit");
  g_assert_true (graft_history_is_modified (history));

  g_assert_true (graft_history_go_to (history, 1, NULL));
  g_assert_false (graft_history_is_modified (history));

  g_assert_true (graft_history_go_to (history, 0, NULL));
  commit_text (history, "rename y w");
  g_assert_cmpuint (graft_history_get_length (history), ==, 1);
  g_assert_true (graft_history_is_modified (history));
  g_assert_cmpint (graft_history_get_saved_position (history), ==, -1);
}

static void
test_export_is_self_contained (void)
{
  g_autoptr (GraftHistory) history = history_from_text (MODEL);
  g_autoptr (GraftHistory) other = history_from_text (MODEL);
  g_autofree char *recipe = NULL;

  import_tensor (history);
  recipe = graft_history_dup_recipe (history);
  commit_text (other, recipe);
  assert_same_bytes (graft_history_get_model (other), graft_history_get_model (history));
}

static void
test_renames_together (void)
{
  static const char text[] =
      "input x float32[?,3]; a = NonZero(x); b = Neg(gone); y = Abs(a); output y int64[2,?]";
  const char *const lines[] = { "rename a p",    "rename-node y last", "rename x image",
                                "rename p q",    "rename gone q",      "rename y z",
                                "set-dim q 0 2", "rename b a",         NULL };
  g_autoptr (GraftHistory) together = history_from_text (text), apart = history_from_text (text);
  g_autofree char *recipe = g_strjoinv ("\n", (GStrv) lines);

  commit_text (together, recipe);
  for (guint i = 0; lines[i] != NULL; i++)
    commit_text (apart, lines[i]);
  assert_same_bytes (graft_history_get_model (together), graft_history_get_model (apart));
  g_assert_true (graft_history_get_model (together)->frozen);
}

static GraftStep *
apply_file (const char *text, gsize length, GError **error)
{
  g_autoptr (GraftModel) model = load_text (MODEL);
  g_autoptr (GraftRecipe) recipe = graft_recipe_new ();
  g_autofree char *path = test_path ("edits.graft");

  g_assert_true (g_file_set_contents (path, text, length, NULL));
  return graft_recipe_add_file (recipe, path, error) ? graft_recipe_apply (recipe, model, NULL, NULL, error)
                                                     : NULL;
}

static void
test_file_forms (void)
{
  static const char text[] =
      "\xef\xbb\xbf# Größe\r\n\r\n \t\r\nrename\ty\xc2\xa0\"größe 1\"\rset-tensor k k.npy";
  g_autoptr (GraftTensor) tensor = test_tensor ("float32[1]=3");
  g_autofree char *tensor_path = test_path ("k.npy");
  gsize wide_length;
  g_autofree char *wide = g_convert (text, -1, "UTF-16LE", "UTF-8", NULL, &wide_length, NULL);

  g_assert_true (graft_npy_write (tensor_path, tensor, NULL));
  for (guint i = 0; i < 2; i++)
    {
      g_autoptr (GraftStep) step =
          apply_file (i == 0 ? text : wide, i == 0 ? strlen (text) : wide_length, NULL);

      g_assert_cmpstr (step->lines, ==, "rename y 'größe 1'\nset-tensor k 'float32[1]=3'\n");
    }
}

static void
test_file_errors (void)
{
  static const char text[] = "rename y z\n\ndelete nothing\n", binary[] = "\x08\x08\x00\x12";
  static const char latin1[] = "rename y z # gr\xfcn\nrename z gr\xfcn\n";
  g_autoptr (GError) error = NULL;

  g_assert_null (apply_file (text, strlen (text), &error));
  test_assert_contains (error->message, "edits.graft, line 3: There is no node called “nothing”.");
  g_clear_error (&error);
  g_assert_null (apply_file (latin1, strlen (latin1), &error));
  test_assert_contains (error->message, "line 2: “gr\ufffdn” is not in UTF-8");
  g_clear_error (&error);
  g_assert_null (apply_file (binary, sizeof binary, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_FORMAT);
}

typedef struct
{
  char *folder;
  char *path;
  GraftHistory *history;
  GraftJournal *journal;
} Session;

static void
session_start (Session *s, gconstpointer data)
{
  s->folder = test_path ("journals");
  s->path = test_path ("it's a model.onnx");
  s->history = history_from_text (MODEL);
  s->journal = graft_journal_new (s->folder);
  save (s->history, s->path);
  graft_journal_record (s->journal, s->history, s->path);
}

static void
session_end (Session *s, gconstpointer data)
{
  g_clear_pointer (&s->journal, graft_journal_free);
  graft_history_free (s->history);
  g_free (s->folder);
  g_free (s->path);
}

static guint
count_abandoned (const Session *s)
{
  g_autoptr (GPtrArray) journals = graft_journal_list_abandoned (s->folder);

  return journals->len;
}

/* Leaves the journal behind, and puts the one that is found in its place. */
static void
crash (Session *s)
{
  g_autoptr (GPtrArray) journals = NULL;

  graft_journal_record (s->journal, s->history, s->path);
  graft_journal_flush (s->journal);
  g_assert_null (graft_journal_take_error (s->journal));
  g_assert_cmpuint (count_abandoned (s), ==, 0);

  graft_journal_free (s->journal);
  journals = graft_journal_list_abandoned (s->folder);
  g_assert_cmpuint (journals->len, ==, 1);
  s->journal = g_ptr_array_steal_index (journals, 0);
}

static void
assert_restores (const Session *s, guint n_steps)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftHistory) restored = graft_journal_restore (s->journal, NULL, NULL, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (graft_journal_get_model_path (s->journal), ==, s->path);
  g_assert_cmpuint (graft_history_get_position (restored), ==, n_steps);
  g_assert_true (graft_history_is_modified (restored));
  assert_same_bytes (graft_history_get_model (restored), graft_history_get_model (s->history));
}

static void
test_journal_after_save (Session *s, gconstpointer data)
{
  commit_text (s->history, "insert a Neg");
  save (s->history, s->path);
  graft_journal_record (s->journal, s->history, s->path);
  import_tensor (s->history);
  commit_text (s->history, "rename y z");
  crash (s);
  g_assert_false (graft_journal_is_outdated (s->journal));
  assert_restores (s, 2);
}

static void
test_journal_undone_past_save (Session *s, gconstpointer data)
{
  commit_text (s->history, "delete a");
  save (s->history, s->path);
  g_assert_true (graft_history_go_to (s->history, 0, NULL));
  crash (s);
  assert_restores (s, 0);
}

static void
test_journal_without_file (Session *s, gconstpointer data)
{
  g_clear_pointer (&s->path, g_free);
  commit_text (s->history, "delete a");
  crash (s);
  assert_restores (s, 1);

  graft_journal_discard (s->journal);
  g_assert_cmpint (g_rmdir (s->folder), ==, 0);
}

static void
test_journal_outdated (Session *s, gconstpointer data)
{
  g_autoptr (GraftModel) other = load_text ("input q float32[1]; output q");
  g_autoptr (GError) error = NULL;

  commit_text (s->history, "delete a");
  crash (s);
  g_assert_true (graft_model_save (other, s->path, NULL, NULL));
  g_assert_true (graft_journal_is_outdated (s->journal));
  g_assert_null (graft_journal_restore (s->journal, NULL, NULL, &error));
  test_assert_contains (error->message, "Edit 1 no longer applies");
}

static void
test_journal_nothing_to_lose (Session *s, gconstpointer data)
{
  commit_text (s->history, "delete a");
  crash (s);
  save (s->history, s->path);
  graft_journal_record (s->journal, s->history, s->path);
  g_clear_pointer (&s->journal, graft_journal_free);
  g_assert_cmpuint (count_abandoned (s), ==, 0);
  g_assert_cmpint (g_rmdir (s->folder), ==, 0);
}

static void
test_journal_newer_format (Session *s, gconstpointer data)
{
  g_autofree char *path = NULL;

  commit_text (s->history, "delete a");
  crash (s);
  path = g_strdup (graft_journal_get_path (s->journal));
  g_clear_pointer (&s->journal, graft_journal_free);
  g_assert_true (g_file_set_contents (path, "# graft-journal 3\n# model m.onnx\n", -1, NULL));
  g_assert_cmpuint (count_abandoned (s), ==, 0);
  g_assert_true (g_file_test (path, G_FILE_TEST_EXISTS));
}

#define ADD_JOURNAL_TEST(name, test)                                                                         \
  g_test_add ("/journal/" name, Session, NULL, session_start, test, session_end)

static void
test_attribute_edit_reuses_shapes (void)
{
  g_autoptr (GraftModel) model =
      test_model ("input x float32[2,3,4]; a = Softmax(x); y = Flatten(a); output y");
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GraftStep) harmless = NULL;
  g_autoptr (GraftStep) resizing = NULL;
  g_autoptr (GraftStep) faulty = NULL;
  g_autofree char *resized = NULL;

  graft_model_freeze (model);
  harmless = graft_recipe_apply_text ("set-attr a axis 0", model, shapes, NULL, NULL);
  resizing = graft_recipe_apply_text ("set-attr y axis 2", model, shapes, NULL, NULL);
  faulty = graft_recipe_apply_text ("set-attr a axis 7", model, shapes, NULL, NULL);
  resized = graft_info_shape_to_string (graft_shapes_get (resizing->shapes, test_value (model, "y")));
  g_assert_true (graft_shapes_get (harmless->shapes, test_value (model, "y"))
                 == graft_shapes_get (shapes, test_value (model, "y")));
  g_assert_cmpstr (resized, ==, "[6, 4]");
  g_assert_cmpuint (graft_shapes_get_faults (faulty->shapes)->len, ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/history/steps", test_steps);
  g_test_add_func ("/history/export-is-self-contained", test_export_is_self_contained);
  g_test_add_func ("/recipe/attribute-edit-reuses-shapes", test_attribute_edit_reuses_shapes);
  g_test_add_func ("/recipe/file-forms", test_file_forms);
  g_test_add_func ("/recipe/file-errors", test_file_errors);
  ADD_JOURNAL_TEST ("after-save", test_journal_after_save);
  ADD_JOURNAL_TEST ("undone-past-save", test_journal_undone_past_save);
  ADD_JOURNAL_TEST ("without-file", test_journal_without_file);
  ADD_JOURNAL_TEST ("outdated", test_journal_outdated);
  ADD_JOURNAL_TEST ("nothing-to-lose", test_journal_nothing_to_lose);
  ADD_JOURNAL_TEST ("newer-format", test_journal_newer_format);
  g_test_add_func ("/recipe/renames-together", test_renames_together);
  return g_test_run ();
}
