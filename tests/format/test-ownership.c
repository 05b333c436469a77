/* A saved model has a data file of its own, which holds its weights and no others. */
#include "base/file/output-file.h"
#include "fixtures.h"
#include "model/converted.h"
#include "model/mutate.h"
#include "tensor/convert.h"

#include <glib/gstdio.h>

#define BODY "float32[300000]=random:1"
#define HEAD "float32[500]=random:2"
#define BODY_BYTES 1200000

/* Writes as an exporter does: over the old files, and without Graft's mark. */
static GraftModel *
export_model (const char *path, const char *text)
{
  g_autoptr (GraftModel) built = test_model (text);
  g_autofree char *name = g_path_get_basename (path), *data = g_strconcat (path, ".data", NULL);
  g_autofree char *staged = g_strconcat ("staged/", name, NULL),
                  *staged_data = g_strconcat (staged, ".data", NULL);

  g_assert_no_errno (g_mkdir ("staged", 0755));
  test_save_with (built, staged, (GraftSaveOptions){ .largest_file = 1000 });
  test_put_file (path, test_get_file (staged));
  test_put_file (data, test_get_file (staged_data));
  g_assert_no_errno (g_remove (staged) | g_remove (staged_data) | g_remove ("staged"));
  return test_load (path);
}

static GraftModel *
export_both (const char *path)
{
  return export_model (path, "init body " BODY "; init head " HEAD "; init tail float32[400]=random:3");
}

static GraftEntry *
find_initializer (const GraftModel *model, const char *name)
{
  return graft_value_find_entry (test_value (model, name), GRAFT_ROLE_INITIALIZER);
}

static GraftModel *
copy_without (const GraftModel *model, const char *name)
{
  GraftModel *copy = graft_model_copy (model);

  graft_entry_remove (find_initializer (copy, name));
  return copy;
}

static void
save_without (const char *from, const char *name, const char *to)
{
  g_autoptr (GraftModel) model = test_load (from), smaller = copy_without (model, name);

  test_save (smaller, to);
}

static void
assert_weight (const char *path, const char *name, const char *location, const char *literal)
{
  g_autoptr (GraftModel) model = test_load (path);

  g_assert_cmpstr (graft_weight_get_location (test_initializer (model, name)), ==, location);
  test_assert_initializer (model, name, literal);
}

static gboolean
keeps_marks (const char *path, const char *owner)
{
  if (!graft_path_is_marked (path, owner))
    g_test_skip ("This file system has no extended attributes");
  return !g_test_failed ();
}

static void
test_next_export (gconstpointer unused)
{
  g_autoptr (GraftModel) model = export_both ("m.onnx");

  test_save (model, "release.onnx");
  graft_model_unref (export_model ("m.onnx", "init body float32[300000]=ones"));
  assert_weight ("release.onnx", "body", "release.onnx.data", BODY);
  assert_weight ("release.onnx", "head", "release.onnx.data", HEAD);
}

static void
test_sharing (gconstpointer unused)
{
  g_autoptr (GraftModel) model = export_both ("in/m.onnx");
  const GraftSaveOptions share = { .share_data = TRUE };
  g_autoptr (GError) error = NULL;

  test_save_with (model, "in/variant.onnx", share);
  test_assert_folder ("in", "m.onnx m.onnx.data variant.onnx");
  g_assert_no_errno (g_mkdir ("out", 0755));
  g_assert_false (graft_model_save_with (model, "out/far.onnx", &share, NULL, &error));
  test_assert_mentions (error, "can be shared only");
}

typedef struct
{
  const char *path, *target, *data;
} TargetCase;

static const TargetCase targets[] = {
  { "/ownership/removed/new-name", "in/part.onnx", "in/part.onnx.data" },
  { "/ownership/removed/other-folder", "m.onnx", "m.onnx.data" },
  { "/ownership/removed/in-place", "in/m.onnx", "in/m.onnx.2.data" },
};

static void
test_removed (gconstpointer data)
{
  const TargetCase *c = data;
  g_autoptr (GraftModel) model = export_both ("in/m.onnx");
  g_autoptr (GraftTensor) head = graft_weight_load (test_initializer (model, "head"), NULL);
  g_autoptr (GBytes) exported = test_get_file ("in/m.onnx.data"), shipped = NULL;
  g_autofree char *location = g_path_get_basename (c->data);

  save_without ("in/m.onnx", "head", c->target);
  shipped = test_get_file (c->data);
  g_assert_null (memmem (g_bytes_get_data (shipped, NULL), g_bytes_get_size (shipped), head->data, 16));
  g_assert_cmpuint (g_bytes_get_size (shipped), ==, BODY_BYTES + 1600);
  assert_weight (c->target, "body", location, BODY);
  assert_weight (c->target, "tail", location, "float32[400]=random:3");
  test_assert_file ("in/m.onnx.data", exported);
}

static void
test_no_pile_beside_an_export (gconstpointer unused)
{
  graft_model_unref (export_both ("m.onnx"));
  save_without ("m.onnx", "head", "m.onnx");
  save_without ("m.onnx", "tail", "m.onnx");
  test_assert_folder (".", "m.onnx m.onnx.2.data m.onnx.data");
  assert_weight ("m.onnx", "body", "m.onnx.2.data", BODY);
}

static void
test_name_is_kept (gconstpointer unused)
{
  graft_model_unref (export_both ("in/m.onnx"));
  save_without ("in/m.onnx", "head", "out.onnx");
  if (!keeps_marks ("out.onnx.data", "out.onnx"))
    return;
  save_without ("in/m.onnx", "tail", "out.onnx");
  assert_weight ("out.onnx", "head", "out.onnx.data", HEAD);
  save_without ("out.onnx", "body", "out.onnx");
  assert_weight ("out.onnx", "head", "out.onnx.data", HEAD);
  test_assert_folder (".", "in out.onnx out.onnx.data");
}

static void
test_backup_keeps_its_data (gconstpointer unused)
{
  graft_model_unref (export_both ("in/m.onnx"));
  save_without ("in/m.onnx", "tail", "out.onnx");
  test_put_file ("out.bak", test_get_file ("out.onnx"));
  save_without ("out.onnx", "head", "out.onnx");
  assert_weight ("out.bak", "head", "out.onnx.data", HEAD);
  assert_weight ("out.onnx", "body", "out.onnx.2.data", BODY);
}

static void
test_undo_after_saving (gconstpointer unused)
{
  g_autoptr (GraftModel) opened = NULL, smaller = NULL, saved = NULL;

  graft_model_unref (export_both ("in/m.onnx"));
  save_without ("in/m.onnx", "tail", "out.onnx");
  opened = test_load ("out.onnx");
  smaller = copy_without (opened, "head");
  test_save_with (smaller, "out.onnx", (GraftSaveOptions){ .saved = &saved });
  graft_model_follow_save (smaller, saved);
  test_save_with (opened, "out.onnx", (GraftSaveOptions){ .former = saved });
  g_clear_pointer (&saved, graft_model_unref);
  saved = test_load ("out.onnx");
  test_assert_initializer (saved, "head", HEAD);
  test_assert_initializer (saved, "body", BODY);
}

static void
test_location_outlasts_saves (gconstpointer unused)
{
  g_autoptr (GraftModel) model = export_both ("m.onnx");
  const char *const paths[] = { "first.onnx", "second.onnx" };
  const char *locations[G_N_ELEMENTS (paths)];

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autoptr (GraftModel) saved = NULL;

      test_save_with (model, paths[i], (GraftSaveOptions){ .saved = &saved });
      graft_model_follow_save (model, saved);
      locations[i] = graft_weight_get_location (test_initializer (model, "head"));
    }
  g_assert_cmpstr (locations[0], ==, "first.onnx.data");
  g_assert_cmpstr (locations[1], ==, "second.onnx.data");
}

static void
test_tied_ranges (gconstpointer unused)
{
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GBytes) want = g_bytes_new ("\2\3\4", 3);

  test_put_file ("w.bin", g_bytes_new ("\1\2\3\4\5", 5));
  test_put_file (
      "m.onnx",
      test_wire ("1:8 7{ 5{ 1:2 2:2 8\"a\" 13{ 1\"location\" 2\"w.bin\" } 13{ 1\"offset\" 2\"2\" } 14:1 } "
                 "5{ 1:2 2:2 8\"b\" 13{ 1\"location\" 2\"w.bin\" } 13{ 1\"offset\" 2\"1\" } 14:1 } }"));
  model = test_load ("m.onnx");
  test_save (model, "out.onnx");
  test_assert_file ("out.onnx.data", want);
  assert_weight ("out.onnx", "a", "out.onnx.data", "uint8[2]=3,4");
  assert_weight ("out.onnx", "b", "out.onnx.data", "uint8[2]=2,3");
}

static void
test_weights_of_two_models (gconstpointer unused)
{
  g_autoptr (GraftModel) first = export_both ("a/m.onnx"), merged = graft_model_copy (first);
  GraftModel *second = export_model ("b/m.onnx", "init body float32[700]=random:9");

  graft_graph_add_initializer (merged->graph, graft_graph_add_value (merged->graph, "other"),
                               test_initializer (second, "body"));
  graft_model_unref (second);
  test_save (merged, "both.onnx");
  assert_weight ("both.onnx", "body", "both.onnx.data", BODY);
  assert_weight ("both.onnx", "other", "both.onnx.data", "float32[700]=random:9");

  test_put_file ("b/m.onnx.data", g_bytes_new ("newer", 5));
  g_assert_false (graft_model_check_source (merged, NULL));
}

static void
assert_halved (const GraftWeight *weight, const GraftTensor *want)
{
  g_autoptr (GraftTensor) whole = graft_weight_load (weight, NULL);
  g_autoptr (GraftTensor) part = graft_weight_load_part (weight, 262136, 21, NULL);

  g_assert_true (graft_tensor_equal (whole, want));
  g_assert_cmpmem (part->data, 42, (guint16 *) want->data + 262136, 42);
}

static void
test_conversion (gconstpointer unused)
{
  g_autoptr (GraftModel) model = export_model ("m.onnx", "init w float32[3,200001]=random:1");
  g_autoptr (GraftModel) halved = graft_model_copy (model), saved = NULL;
  g_autoptr (GraftTensor) full = graft_weight_load (test_initializer (model, "w"), NULL);
  g_autoptr (GraftTensor) want = graft_tensor_convert (full, GRAFT_DTYPE_FLOAT16, NULL);
  g_autoptr (GraftWeight) weight =
      graft_weight_new_converted (test_initializer (model, "w"), GRAFT_DTYPE_FLOAT16, NULL, NULL);

  g_assert_cmpuint (graft_weight_get_memory_size (weight), ==, 0);
  assert_halved (weight, want);
  graft_entry_set_weight (find_initializer (halved, "w"), weight);
  test_save_with (halved, "half.onnx", (GraftSaveOptions){ .saved = &saved });
  g_assert_cmpstr (graft_weight_get_location (test_initializer (saved, "w")), ==, "half.onnx.data");
  assert_halved (test_initializer (saved, "w"), want);

  test_put_file ("m.onnx.data", g_bytes_new ("newer", 5));
  g_assert_false (graft_model_check_source (halved, NULL));
  graft_model_follow_save (halved, saved);
  assert_halved (weight, want);
}

static void
test_large_new_weights (gconstpointer unused)
{
  g_autoptr (GraftModel) model = export_both ("m.onnx"), grown = graft_model_copy (model);
  g_autoptr (GraftTensor) tensor = test_tensor (BODY), read = NULL;
  g_autoptr (GPtrArray) weights = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_weight_unref);
  guint64 held = 0;

  for (int i = 0; i < 60; i++)
    {
      g_ptr_array_add (weights, graft_weight_new (tensor));
      held += graft_weight_get_memory_size (weights->pdata[i]);
    }
  g_assert_cmpuint (held, ==, (64 << 20) / BODY_BYTES * BODY_BYTES);
  g_ptr_array_remove_index (weights, 58);
  read = graft_weight_load (weights->pdata[58], NULL);
  g_assert_true (graft_tensor_equal (read, tensor));

  graft_entry_set_weight (find_initializer (grown, "head"), weights->pdata[0]);
  graft_entry_set_weight (find_initializer (grown, "tail"), weights->pdata[57]);
  test_save (grown, "grown.onnx");
  assert_weight ("grown.onnx", "head", "grown.onnx.data", BODY);
  assert_weight ("grown.onnx", "tail", "grown.onnx.data", BODY);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("XDG_CACHE_HOME", g_get_tmp_dir (), TRUE);
  test_add_in_folder ("/ownership/next-export", NULL, test_next_export);
  test_add_in_folder ("/ownership/sharing", NULL, test_sharing);
  TEST_ADD_ROWS (targets, test_removed);
  test_add_in_folder ("/ownership/no-pile-beside-an-export", NULL, test_no_pile_beside_an_export);
  test_add_in_folder ("/ownership/name-is-kept", NULL, test_name_is_kept);
  test_add_in_folder ("/ownership/backup-keeps-its-data", NULL, test_backup_keeps_its_data);
  test_add_in_folder ("/ownership/undo-after-saving", NULL, test_undo_after_saving);
  test_add_in_folder ("/ownership/location-outlasts-saves", NULL, test_location_outlasts_saves);
  test_add_in_folder ("/ownership/tied-ranges", NULL, test_tied_ranges);
  test_add_in_folder ("/ownership/weights-of-two-models", NULL, test_weights_of_two_models);
  test_add_in_folder ("/ownership/conversion", NULL, test_conversion);
  test_add_in_folder ("/ownership/large-new-weights", NULL, test_large_new_weights);
  return g_test_run ();
}
