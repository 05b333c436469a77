/* The files that inputs and references come in, and saving results beside them. */
#include "format/fixtures.h"
#include "inputs/inputs.h"
#include "inputs/value-files.h"
#include "support/feeds.h"
#include "tensor/numpy/npy.h"

#define ONE_OUTPUT "input x int16[n,2]; h = Neg(x); y = Abs(h); output y int16[n,2]"
#define TWO_OUTPUTS ONE_OUTPUT "; output h int16[n,2]"
#define TWO_INPUTS "input a int16[2]; input b int16[2]; y = Add(a, b); output y"
#define BYTES "\1\0\2\0\3\0\4\0"
#define DATA "int16[2,2]=1,2,3,4"
#define TABLE(type, shape, end)                                                                              \
  "{\"__metadata__\":{\"format\":\"pt\"},\"y\":{\"dtype\":\"" type "\",\"shape\":" shape                     \
  ",\"data_offsets\":[0," end "]}}  "

typedef struct
{
  const char *path, *model, *file;
  const char *table;       /* nullable: the header of a safetensors file */
  const char *name, *want; /* without a name, a part of the refusal */
} ReadCase;

static const ReadCase reads[] = {
  { "/values/npy/only-output", ONE_OUTPUT, "expected.npy", NULL, "y", DATA },
  { "/values/npy/by-name", TWO_OUTPUTS, "h.npy", NULL, "h", DATA },
  { "/values/npy/named-as-the-input", ONE_OUTPUT, "x.npy", NULL, "y", DATA },
  { "/values/npy/which-one", TWO_OUTPUTS, "expected.npy", NULL, NULL, "Name the file after the value" },
  { "/values/raw/open-size", ONE_OUTPUT, "out.bin", NULL, "y", DATA },
  { "/values/raw/trtexec", TWO_OUTPUTS, "h.output.2.2.raw", NULL, "h", DATA },
  { "/values/raw/wrong-length", "input y int16[3]; output y int16[3]", "y.bin", NULL, NULL,
    "has 8 bytes, but int16[3] takes 6" },
  { "/values/raw/two-open-sizes", "input y int16[a,b]; output y", "y.bin", NULL, NULL, "does not settle" },
  { "/values/pickle", ONE_OUTPUT, "y.pt", NULL, NULL, "torch.load" },
  { "/values/safetensors/read", ONE_OUTPUT, "v.safetensors", TABLE ("I16", "[2,2]", "8"), "y", DATA },
  { "/values/safetensors/scalar", ONE_OUTPUT, "v.safetensors", TABLE ("I16", "[]", "2"), "y", "int16[]=1" },
  { "/values/safetensors/cut-off", ONE_OUTPUT, "v.safetensors", TABLE ("I16", "[8]", "16"), NULL, "cut off" },
  { "/values/safetensors/misfit", ONE_OUTPUT, "v.safetensors", TABLE ("I16", "[3]", "8"), NULL,
    "does not fit" },
  { "/values/safetensors/no-shape", ONE_OUTPUT, "v.safetensors", TABLE ("I16", "7", "8"), NULL,
    "does not fit" },
  { "/values/safetensors/type", ONE_OUTPUT, "v.safetensors", TABLE ("Q3", "[4]", "8"), NULL, "a type" },
  { "/values/safetensors/no-table", ONE_OUTPUT, "v.safetensors", "[1]", NULL, "table of tensors" },
};

static void
write_case (const ReadCase *c)
{
  g_autoptr (GraftTensor) tensor = test_tensor (DATA);
  GString *bytes = g_string_new (NULL);
  guint64 length = c->table != NULL ? strlen (c->table) : 0;

  if (c->table != NULL)
    g_string_append (g_string_append_len (bytes, (char *) &length, sizeof length), c->table);
  test_put_file (c->file, g_string_free_to_bytes (g_string_append_len (bytes, BYTES, sizeof BYTES - 1)));
  if (graft_path_has_extension (c->file, "npy"))
    g_assert_true (graft_npy_write (c->file, tensor, NULL));
}

static void
test_read (gconstpointer data)
{
  const ReadCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GHashTable) values = NULL;
  g_autoptr (GError) error = NULL;

  write_case (c);
  values = graft_values_read (c->file, model, GRAFT_ROLE_OUTPUT, &error);
  if (c->name == NULL)
    {
      test_assert_mentions (error, c->want);
      return;
    }
  g_assert_no_error (error);
  g_assert_cmpuint (g_hash_table_size (values), ==, 1);
  test_assert_tensor (((GraftInfo *) g_hash_table_lookup (values, c->name))->tensor, c->want);
}

/* @names: apart by spaces */
static void
write_set (const char *path, const char *names)
{
  g_auto (GStrv) list = g_strsplit (names, " ", -1);
  g_autoptr (GraftInfo) data = test_info ("int16[2]=1,2");

  g_assert_true (graft_values_write (path, g_strv_length (list), (const char *const *) list,
                                     (GraftInfo *[]){ data, data, data }, NULL));
}

static void
test_misspelt_key (gconstpointer unused)
{
  g_autoptr (GraftModel) model = test_model (TWO_INPUTS);
  g_autoptr (GraftInputs) inputs = graft_inputs_new ();
  g_autoptr (GPtrArray) notices = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) feeds = NULL;
  g_autoptr (GError) error = NULL;

  write_set (inputs->path = g_strdup ("in.npz"), "a B");
  g_assert_null (graft_inputs_load (inputs, model, NULL, &error));
  test_assert_mentions (error, "nothing for the input “b”, but has names that match no input: B.");

  graft_inputs_set_source (inputs, "b", &(GraftSource){ GRAFT_SOURCE_CONSTANT, "7" });
  feeds = graft_inputs_load (inputs, model, notices, NULL);
  test_assert_tensor (((GraftInfo *) g_hash_table_lookup (feeds, "b"))->tensor, "int16[2]=7,7");
  test_assert_contains (notices->pdata[0], "left out: B.");
}

static void
test_stale_outputs (gconstpointer unused)
{
  test_put_file ("set/input_0.pb", g_bytes_new ("", 0));
  write_set ("set", "y h x");
  write_set ("set", "y");
  test_assert_folder ("set", "input_0.pb output_0.pb");
}

static void
test_target (gconstpointer unused)
{
  write_set ("in.npz", "x");
  write_set ("set", "y");
  g_assert_false (graft_values_check_target ("./in.npz", "in.npz", GRAFT_ROLE_INPUT, NULL));
  g_assert_false (graft_values_check_target ("set", "set/output_0.pb", GRAFT_ROLE_INPUT, NULL));
  g_assert_false (graft_values_check_target ("set", "set/", GRAFT_ROLE_OUTPUT, NULL));
  g_assert_true (graft_values_check_target ("set", "set", GRAFT_ROLE_INPUT, NULL));
  g_assert_true (graft_values_check_target ("out.npz", "in.npz", GRAFT_ROLE_INPUT, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_ROWS (reads, test_read);
  test_add_in_folder ("/values/misspelt-key", NULL, test_misspelt_key);
  test_add_in_folder ("/values/stale-outputs", NULL, test_stale_outputs);
  test_add_in_folder ("/values/target", NULL, test_target);
  return g_test_run ();
}
