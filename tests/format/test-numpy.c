#include "fixtures.h"
#include "support/caps.h"
#include "tensor/numpy/npy.h"

#include <archive.h>
#include <archive_entry.h>

typedef struct
{
  const char *path;
  int version;
  const char *type, *order, *shape;
  const char *data;
  gsize size;
  const char *want; /* a literal, or else part of the message */
} ArrayCase;

#define BYTES(literal) literal, sizeof literal - 1

static const ArrayCase sound[] = {
  { "/npy/read/plain", 1, "'<f4'", "False", "(1,)", BYTES ("\0\0\x80\x3f"), "float32[1]=1" },
  { "/npy/read/version-2", 2, "'|u1'", "False", "()", BYTES ("\7"), "uint8[]=7" },
  { "/npy/read/version-3", 3, "'|b1'", "False", "(2,)", BYTES ("\0\2"), "bool[2]=0,1" },
  { "/npy/read/big-endian", 1, "'>i2'", "False", "(2,)", BYTES ("\1\0\xff\xfe"), "int16[2]=256,-2" },
  { "/npy/read/fortran", 1, "'|i1'", "True", "(2, 1, 3)", BYTES ("\1\4\2\5\3\6"), "int8[2,1,3]=1,2,3,4,5,6" },
  { "/npy/read/python-2", 1, "'|i1'", "False", "(1L, 2L)", BYTES ("\1\2"), "int8[1,2]=1,2" },
  { "/npy/read/empty", 1, "'<f8'", "True", "(0, 3)", BYTES (""), "float64[0,3]=" },
  { "/npy/read/unicode", 1, "'>U2'", "False", "(1,)", BYTES ("\0\0\x4e\x2d\0\0\0\0"), "string[1]=中" },
  { "/npy/read/byte-strings", 1, "'|S2'", "False", "(2,)", BYTES ("a\0bc"), "string[2]=a,bc" },
};

static const ArrayCase faulty[] = {
  { "/npy/bad/cut-off", 1, "'<f4'", "False", "(1000000000000,)", BYTES ("\0"), "cut off" },
  { "/npy/bad/overflow", 1, "'<f4'", "False", "(4294967296, 4294967296)", BYTES (""), "would not fit" },
  { "/npy/bad/negative", 1, "'<f4'", "False", "(-1,)", BYTES (""), "damaged" },
  { "/npy/bad/rank", 1, "'|u1'", "False", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)", BYTES ("\0"), "16 axes" },
  { "/npy/bad/pickle", 1, "'|O'", "False", "(1,)", BYTES ("\0"), "pickled" },
  { "/npy/bad/records", 1, "[('a', '<f4')]", "False", "(1,)", BYTES ("\0"), "records" },
  { "/npy/bad/anonymous-bytes", 1, "'<V2'", "False", "(1,)", BYTES ("\0\0"), "astype" },
  { "/npy/bad/version", 4, "'|u1'", "False", "()", BYTES ("\0"), "version 4" },
};

static GBytes *
encode_array (const ArrayCase *c)
{
  g_autofree char *header =
      g_strdup_printf ("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", c->type, c->order, c->shape);
  const char sizes[] = { (char) c->version, 0, (char) strlen (header), 0, 0, 0 };
  GString *file = g_string_new ("\x93NUMPY");

  g_string_append_len (file, sizes, c->version == 1 ? 4 : 6);
  g_string_append (file, header);
  g_string_append_len (file, c->data, (gssize) c->size);
  return g_string_free_to_bytes (file);
}

static void
assert_array (const char *path, const char *literal)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftTensor) tensor = graft_npy_read (path, &error);

  g_assert_no_error (error);
  test_assert_tensor (tensor, literal);
}

static void
test_sound (gconstpointer data)
{
  test_put_file ("a.npy", encode_array (data));
  assert_array ("a.npy", ((const ArrayCase *) data)->want);
}

static void
test_faulty (gconstpointer data)
{
  g_autoptr (GError) error = NULL;

  test_put_file ("a.npy", encode_array (data));
  g_assert_null (graft_npy_read ("a.npy", &error));
  test_assert_mentions (error, "a.npy");
  test_assert_mentions (error, ((const ArrayCase *) data)->want);
}

typedef struct
{
  const char *path;
  const char *written, *read;
} WriteCase;

static const WriteCase writes[] = {
  { "/npy/write/half", "float16[2,1]=1,0.5", "float16[2,1]=1,0.5" },
  { "/npy/write/strings", "string[2]=a,中文", "string[2]=a,中文" },
  { "/npy/write/bfloat", "bfloat16[2]=1.5,-3", "float32[2]=1.5,-3" },
  { "/npy/write/int4", "int4[2]=-8,7", "int8[2]=-8,7" },
};

static void
test_write (gconstpointer data)
{
  const WriteCase *c = data;
  g_autoptr (GraftTensor) tensor = test_tensor (c->written);

  g_assert_true (graft_npy_write ("a.npy", tensor, NULL));
  assert_array ("a.npy", c->read);
}

static void
test_archive_round_trip (gconstpointer unused)
{
  const char *names[] = { "/layer/输出:0", "empty" };
  g_autoptr (GraftTensor) first = test_tensor ("float32[300,300]=random");
  g_autoptr (GraftTensor) second = test_tensor ("int64[0]=");
  g_autoptr (GHashTable) tensors = NULL;

  g_assert_true (graft_npz_write ("a.npz", 2, names, (GraftTensor *[]){ first, second }, NULL));
  tensors = graft_npz_read ("a.npz", NULL);
  g_assert_cmpuint (g_hash_table_size (tensors), ==, 2);
  g_assert_true (graft_tensor_equal (g_hash_table_lookup (tensors, names[0]), first));
  g_assert_true (graft_tensor_equal (g_hash_table_lookup (tensors, names[1]), second));
}

/* Returns: (transfer full): an archive whose one member, x.npy, is the first sound array, deflated */
static GByteArray *
make_compressed (void)
{
  g_autoptr (GBytes) array = encode_array (&sound[0]);
  struct archive *archive = archive_write_new ();
  struct archive_entry *entry = archive_entry_new ();

  archive_write_set_format_zip (archive);
  archive_write_open_filename (archive, "a.npz");
  archive_entry_set_pathname (entry, "x.npy");
  archive_entry_set_mode (entry, AE_IFREG | 0644);
  archive_entry_set_size (entry, (la_int64_t) g_bytes_get_size (array));
  archive_write_header (archive, entry);
  archive_write_data (archive, g_bytes_get_data (array, NULL), g_bytes_get_size (array));
  archive_entry_free (entry);
  archive_write_free (archive);
  return g_bytes_unref_to_array (test_get_file ("a.npz"));
}

static void
test_compressed (gconstpointer unused)
{
  g_autoptr (GHashTable) tensors = NULL;

  g_byte_array_unref (make_compressed ());
  tensors = graft_npz_read ("a.npz", NULL);
  test_assert_tensor (g_hash_table_lookup (tensors, "x"), sound[0].want);
}

/* Overwrites one byte of the archive's directory, and its twin in the member's header. */
typedef struct
{
  const char *path;
  gsize offset;
  guint8 byte;
  const char *mention;
} DamageCase;

static const DamageCase damages[] = {
  { "/npz/bad/checksum", 16, 0x55, "not a sound .npz" },
  { "/npz/bad/expansion", 27, 0x7f, "times its size" },
};

static void
test_damaged (gconstpointer data)
{
  const DamageCase *c = data;
  g_autoptr (GError) error = NULL;
  GByteArray *archive;
  guint8 *directory;

  if (!test_enter_own_process ())
    return;
  test_apply_caps ();
  archive = make_compressed ();
  directory = memmem (archive->data, archive->len, "PK\1\2", 4);
  directory[c->offset] = c->byte;
  /* The entry's own header has the same field, two bytes sooner. */
  memcpy (archive->data + c->offset / 4 * 4 - 2, directory + c->offset / 4 * 4, 4);
  test_put_file ("a.npz", g_byte_array_free_to_bytes (archive));
  g_assert_null (graft_npz_read ("a.npz", &error));
  test_assert_mentions (error, c->mention);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_ROWS (sound, test_sound);
  TEST_ADD_ROWS (faulty, test_faulty);
  TEST_ADD_ROWS (writes, test_write);
  TEST_ADD_ROWS (damages, test_damaged);
  test_add_in_folder ("/npz/round-trip", NULL, test_archive_round_trip);
  test_add_in_folder ("/npz/compressed", NULL, test_compressed);
  return g_test_run ();
}
