#include "fixtures.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define DATA "uint8[4]=1,2,3,4"

static void
put_data (const char *path)
{
  test_put_file (path, g_bytes_new ("\1\2\3\4", 4));
}

/* @range: more entries of the tensor's external data */
static GraftModel *
open_new (const char *path, const char *location, const char *range)
{
  test_put_file (
      path, test_wire ("1:8 7{ 5{ 1:4 2:2 8\"w\" 13{ 1\"location\" 2\"%s\" } %s 14:1 } }", location, range));
  return test_load (path);
}

static void
assert_saved (const char *path, const char *location)
{
  g_autoptr (GraftModel) model = test_load (path);

  g_assert_cmpstr (graft_weight_get_location (test_initializer (model, "w")), ==, location);
  test_assert_initializer (model, "w", DATA);
}

typedef struct
{
  const char *path;
  const char *location, *range;
  const char *mention;
} RefusalCase;

static const RefusalCase refusals[] = {
  { "/external/refused/absent", "gone.bin", "", "not in the model’s folder" },
  { "/external/refused/unnamed", "", "", "no file is named" },
  { "/external/refused/absolute", "/w.bin", "", "absolute path" },
  { "/external/refused/parent", "../outside.bin", "", "“..”" },
  { "/external/refused/parent-within", "sub/../../outside.bin", "", "“..”" },
  { "/external/refused/link-out", "link.bin", "", "outside the model’s folder" },
  { "/external/refused/folder-link-out", "up/outside.bin", "", "outside the model’s folder" },
  { "/external/refused/similar-folder", "up/model2/w.bin", "", "outside the model’s folder" },
  { "/external/refused/pipe", "pipe", "", "not a regular file" },
  { "/external/refused/offset", "w.bin", "13{ 1\"offset\" 2\"1\" }", "ends at byte 5" },
  { "/external/refused/huge-range", "w.bin",
    "13{ 1\"offset\" 2\"9223372036854775807\" } 13{ 1\"length\" 2\"9223372036854775807\" }", "cut short" },
  { "/external/refused/negative-offset", "w.bin", "13{ 1\"offset\" 2\"-1\" }", "not a byte count" },
  { "/external/refused/length", "w.bin", "13{ 1\"length\" 2\"3\" }", "3 bytes, but uint8[4] needs 4" },
};

static void
test_refusal (gconstpointer data)
{
  const RefusalCase *c = data;
  g_autoptr (GraftModel) model = NULL, copy = NULL;
  g_autoptr (GError) error = NULL;

  put_data ("outside.bin");
  put_data ("model/w.bin");
  put_data ("model2/w.bin");
  g_assert_no_errno (symlink ("../outside.bin", "model/link.bin"));
  g_assert_no_errno (symlink ("..", "model/up"));
  g_assert_no_errno (mkfifo ("model/pipe", 0600));
  model = open_new ("model/m.onnx", c->location, c->range);
  g_assert_null (graft_weight_load (test_initializer (model, "w"), &error));
  test_assert_mentions (error, c->mention);
  test_save (model, "model/copy.onnx");
  copy = test_load ("model/copy.onnx");
  g_assert_false (graft_weight_check (test_initializer (copy, "w"), NULL));
}

static void
test_cache_links (gconstpointer unused)
{

  g_autoptr (GraftModel) model = NULL;

  graft_model_unref (open_new ("blobs/1", "w.bin", ""));
  put_data ("blobs/2");
  g_assert_no_errno (g_mkdir ("snapshot", 0755));
  g_assert_no_errno (symlink ("../blobs/1", "snapshot/m.onnx"));
  g_assert_no_errno (symlink ("../blobs/2", "snapshot/w.bin"));
  model = test_load ("snapshot/m.onnx");
  test_assert_initializer (model, "w", DATA);
  test_save (model, "snapshot/copy.onnx");
  assert_saved ("snapshot/copy.onnx", "copy.onnx.data");
}

static GraftModel *
copy_located (const GraftModel *model, const char *path)
{
  GraftModel *copy = graft_model_copy (model);
  g_autoptr (GError) error = NULL;

  graft_model_locate_data (copy, "w.bin", path, &error);
  g_assert_no_error (error);
  test_assert_initializer (copy, "w", DATA);
  return copy;
}

static void
test_allowed_link (gconstpointer unused)
{
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftModel) allowed = NULL;

  put_data ("outside.bin");
  g_assert_no_errno (g_mkdir ("model", 0755));
  g_assert_no_errno (symlink ("../outside.bin", "model/w.bin"));
  model = open_new ("model/m.onnx", "w.bin", "");
  allowed = copy_located (model, "model/w.bin");
  g_assert_false (graft_weight_check (test_initializer (model, "w"), NULL));
}

static void
test_locate (gconstpointer unused)
{
  g_autoptr (GraftModel) model = open_new ("model/m.onnx", "w.bin", "");
  g_autoptr (GraftModel) refused = graft_model_copy (model);
  g_autoptr (GraftModel) inside = NULL;
  g_autoptr (GraftModel) outside = NULL;
  g_autoptr (GError) error = NULL;

  test_put_file ("short.bin", g_bytes_new ("\1", 1));
  g_assert_false (graft_model_locate_data (refused, "w.bin", "short.bin", &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_MISSING_DATA);

  put_data ("model/moved/renamed.bin");
  inside = copy_located (model, "model/moved/renamed.bin");
  test_save_with (inside, "model/a.onnx", (GraftSaveOptions){ .share_data = TRUE });
  assert_saved ("model/a.onnx", "moved/renamed.bin");

  put_data ("elsewhere.bin");
  outside = copy_located (model, "elsewhere.bin");
  test_save (outside, "model/b.onnx");
  assert_saved ("model/b.onnx", "b.onnx.data");
}

static void
test_same_folder (gconstpointer unused)
{
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GError) error = NULL;

  put_data ("w.bin");
  model = open_new ("m.onnx", "w.bin", "");
  test_save (model, "m.onnx");
  test_save_with (model, "copy.onnx", (GraftSaveOptions){ .share_data = TRUE });
  test_assert_folder (".", "copy.onnx m.onnx w.bin");
  g_assert_false (graft_model_save (model, "w.bin", NULL, &error));
  test_assert_mentions (error, "holds this model’s weights");
  assert_saved ("copy.onnx", "w.bin");
}

static void
test_others_data_is_kept (gconstpointer unused)
{
  g_autoptr (GBytes) others = g_bytes_new ("\5\6\7\7", 4);
  g_autoptr (GraftModel) model = NULL;

  put_data ("in/sub/w.bin");
  test_put_file ("out/sub/w.bin", g_bytes_ref (others));
  model = open_new ("in/m.onnx", "sub/w.bin", "");
  test_save (model, "out/m.onnx");
  test_save (model, "out/m.onnx");
  test_assert_file ("out/sub/w.bin", others);
  test_assert_folder ("out", "m.onnx m.onnx.data sub");
  assert_saved ("out/m.onnx", "m.onnx.data");
}

static void
test_missing_is_not_paired (gconstpointer unused)
{
  g_autoptr (GraftModel) model = open_new ("in/m.onnx", "w.bin", "");
  g_autoptr (GError) error = NULL;

  put_data ("out/w.bin");
  g_assert_false (graft_model_save (model, "out/m.onnx", NULL, &error));
  test_assert_mentions (error, "a file of the same name");
}

static void
test_written_only_inside (gconstpointer unused)
{
  g_autoptr (GraftModel) linked = NULL;
  g_autoptr (GraftModel) hidden = NULL;

  put_data ("in/sub/w.bin");
  put_data ("in/.profile");
  linked = open_new ("in/a.onnx", "sub/w.bin", "");
  hidden = open_new ("in/b.onnx", ".profile", "");
  g_assert_no_errno (g_mkdir ("out", 0755));
  g_assert_no_errno (g_mkdir ("elsewhere", 0755));
  g_assert_no_errno (symlink ("../elsewhere", "out/sub"));
  test_save (linked, "out/a.onnx");
  test_save (hidden, "out/b.onnx");
  test_assert_folder ("elsewhere", "");
  assert_saved ("out/a.onnx", "a.onnx.data");
  assert_saved ("out/b.onnx", "b.onnx.data");
}

static void
test_small_share (gconstpointer unused)
{
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GBytes) want = g_bytes_new ("\1\2\3\4", 4);

  /* The field's tag and length take four bytes, so the 1 is at offset 5. */
  test_put_file ("in/w.bin", test_wire ("1*100000"));
  model = open_new ("in/m.onnx", "w.bin", "13{ 1\"offset\" 2\"5\" }");
  test_save (model, "m.onnx");
  assert_saved ("m.onnx", "w.bin");
  test_assert_file ("w.bin", want);
}

static void
test_overwritten_data (gconstpointer unused)
{
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GError) error = NULL;

  put_data ("w.bin");
  model = open_new ("m.onnx", "w.bin", "");
  test_put_file ("w.bin", g_bytes_new ("newer", 5));
  g_assert_true (graft_model_is_superseded (model));
  g_assert_null (graft_weight_load (test_initializer (model, "w"), NULL));
  g_assert_false (graft_model_save (model, "m.onnx", NULL, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_FILE_CHANGED);
}

static void
test_many_files (gconstpointer unused)
{
  g_autoptr (GString) wire = g_string_new (NULL);
  g_autoptr (GraftModel) model = NULL;

  for (int i = 0; i < 40; i++)
    {
      g_autofree char *name = g_strdup_printf ("w%d", i);

      put_data (name);
      g_string_append_printf (wire, "5{ 1:4 2:2 8\"%s\" 13{ 1\"location\" 2\"%s\" } 14:1 }", name, name);
    }
  test_put_file ("m.onnx", test_wire ("1:8 7{ %s }", wire->str));
  model = test_load ("m.onnx");
  test_assert_initializer (model, "w38", DATA);
  test_put_file ("w39", g_bytes_new ("newer", 5));
  g_assert_null (graft_weight_load (test_initializer (model, "w39"), NULL));
}

static void
test_backslashes (gconstpointer unused)
{
  g_autoptr (GraftModel) model = NULL;
  g_autofree char *warning = NULL;

  put_data ("sub/w.bin");
  model = open_new ("m.onnx", "sub\\w.bin", "");
  warning = graft_weight_dup_data_warning (test_initializer (model, "w"));
  g_assert_nonnull (strstr (warning, "backslashes"));
  test_save (model, "m.onnx");
  assert_saved ("m.onnx", "sub/w.bin");
}

static void
test_linked_data (gconstpointer is_hard)
{
  g_autoptr (GraftModel) model = NULL, saved = NULL;
  g_autofree char *warning = NULL;

  put_data ("blob");
  g_assert_no_errno ((is_hard != NULL ? link : symlink) ("blob", "m.onnx.data"));
  model = open_new ("m.onnx", "m.onnx.data", "");
  warning = graft_weight_dup_data_warning (test_initializer (model, "w"));
  g_assert_nonnull (strstr (warning, "link"));
  test_save_with (model, "m.onnx", (GraftSaveOptions){ .saved = &saved });
  assert_saved ("m.onnx", "m.onnx.2.data");
  g_assert_null (graft_weight_dup_data_warning (test_initializer (saved, "w")));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_ROWS (refusals, test_refusal);
  test_add_in_folder ("/external/cache-links", NULL, test_cache_links);
  test_add_in_folder ("/external/allowed-link", NULL, test_allowed_link);
  test_add_in_folder ("/external/locate", NULL, test_locate);
  test_add_in_folder ("/external/same-folder", NULL, test_same_folder);
  test_add_in_folder ("/external/others-data-is-kept", NULL, test_others_data_is_kept);
  test_add_in_folder ("/external/missing-is-not-paired", NULL, test_missing_is_not_paired);
  test_add_in_folder ("/external/written-only-inside", NULL, test_written_only_inside);
  test_add_in_folder ("/external/small-share", NULL, test_small_share);
  test_add_in_folder ("/external/overwritten-data", NULL, test_overwritten_data);
  test_add_in_folder ("/external/many-files", NULL, test_many_files);
  test_add_in_folder ("/external/backslashes", NULL, test_backslashes);
  test_add_in_folder ("/external/linked/symbolic", NULL, test_linked_data);
  test_add_in_folder ("/external/linked/hard", "hard", test_linked_data);
  return g_test_run ();
}
