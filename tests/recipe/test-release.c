/* What release 0.1 stored still gives the model that it gave then. The files are that release's own. */
#include "model/io.h"
#include "recipe/journal.h"
#include "recipe/release-files.h"
#include "recipe/support.h"
#include "recipe/version.h"
#include "support/scratch.h"

#include <glib/gstdio.h>

#define JOURNAL "3f1d2c54-8f0e-4b7a-9c11-6a5e0d7b2e90"

static char *
get_fixture (const char *name)
{
  return g_build_filename (RELEASE_FILES, name, NULL);
}

static GraftModel *
load_fixture (const char *name)
{
  g_autofree char *path = get_fixture (name);

  return graft_model_load (path, NULL, NULL);
}

static void
assert_as_released (const GraftModel *model)
{
  g_autoptr (GraftModel) want = load_fixture ("edited.onnx");

  assert_same_bytes (model, want);
}

static void
test_as_recipe (gconstpointer name)
{
  g_autoptr (GraftModel) model = load_fixture ("model.onnx");
  g_autoptr (GraftRecipe) recipe = graft_recipe_new ();
  g_autofree char *path = get_fixture (name);
  g_autoptr (GraftStep) step = NULL;

  g_assert_true (graft_recipe_add_file (recipe, path, NULL));
  step = graft_recipe_apply (recipe, model, NULL, NULL, NULL);
  assert_as_released (step->model);
}

static void
copy_fixture (const char *name, const char *folder, const char *new_name)
{
  g_autofree char *path = get_fixture (name);
  g_autoptr (GFile) from = g_file_new_for_path (path),
                    to = g_file_new_build_filename (folder, new_name, NULL);

  g_assert_true (g_file_copy (from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL));
}

static void
test_journal (void)
{
  g_autofree char *folder = test_path (JOURNAL), *exported = NULL, *upgraded = NULL;
  g_autoptr (GPtrArray) journals = NULL;
  g_autoptr (GraftHistory) history = NULL;

  g_assert_no_errno (g_mkdir (folder, 0700));
  copy_fixture ("journal", folder, "edits");
  copy_fixture ("model.onnx", folder, "a653b51e-6cba-436f-aee6-bc96ab6529e3.onnx");
  journals = graft_journal_list_abandoned (test_folder ());
  g_assert_cmpuint (journals->len, ==, 1);
  history = graft_journal_restore (journals->pdata[0], NULL, NULL, NULL);
  g_assert_cmpuint (graft_history_get_length (history), ==, 4);
  assert_as_released (graft_history_get_model (history));

  exported = graft_history_dup_recipe (history);
  upgraded = graft_recipe_upgrade (exported);
  test_assert_contains (exported, "--alone");
  g_assert_cmpstr (upgraded, ==, exported);
}

typedef struct
{
  const char *path, *text, *want;
} UpgradeCase;

#define OLD "# graft-cli edit MODEL --recipe THIS_FILE -o OUT"
#define MOVE "move-input a 0 --in f:body"

static const UpgradeCase upgrades[] = {
  { "/release/upgrade/no-version", MOVE "\n", MOVE "\n" },
  { "/release/upgrade/saved-on-windows", "\xef\xbb\xbf" OLD "\r\n\r\n" MOVE " # why",
    OLD "\r\n\r\n" MOVE " --alone" },
  { "/release/upgrade/joined", OLD "\n" GRAFT_RECIPE_HEADER MOVE, OLD "\n" GRAFT_RECIPE_HEADER MOVE },
};

static void
test_upgrade (gconstpointer data)
{
  const UpgradeCase *c = data;
  g_autofree char *upgraded = graft_recipe_upgrade (c->text);

  g_assert_cmpstr (upgraded, ==, c->want);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/release/recipe", "exported.graft", test_as_recipe);
  g_test_add_data_func ("/release/journal-as-recipe", "journal", test_as_recipe);
  g_test_add_func ("/release/journal", test_journal);
  TEST_ADD_CASES (upgrades, test_upgrade);
  return g_test_run ();
}
