#include "fixtures.h"

typedef struct
{
  const char *path;
  const char *initializer;
  const char *want; /* a literal, or else part of the message */
} WeightCase;

#define DENSE(fields) "5{ 8\"w\" " fields " }"
#define SPARSE(indices) "15{ 1{ 1:2 2:6 5#0708 8\"w\" } " indices " 3:2 3:2 }"

static const WeightCase sound[] = {
  { "/weight/raw", DENSE ("1:2 2:1 9#0000803f000000c0"), "float32[2]=1,-2" },
  { "/weight/floats", DENSE ("1:1 2:1 4#0000803f"), "float32[1]=1" },
  { "/weight/unpacked-floats", DENSE ("1:2 2:1 4~0000803f 4~000000c0"), "float32[2]=1,-2" },
  { "/weight/doubles", DENSE ("2:11 10#000000000000f03f"), "float64[]=1" },
  { "/weight/half-as-int32", DENSE ("1:2 2:10 5:15360 5:49152"), "float16[2]=1,-2" },
  { "/weight/bfloat-as-int32", DENSE ("1:1 2:16 5:16256"), "bfloat16[1]=1" },
  { "/weight/int8-as-int32", DENSE ("1:2 2:3 5:-128 5:127"), "int8[2]=-128,127" },
  { "/weight/int64", DENSE ("1:1 2:7 7:-9007199254740993"), "int64[1]=-9007199254740993" },
  { "/weight/uint32-as-uint64", DENSE ("1:2 2:12 11:4294967295 11:1"), "uint32[2]=4294967295,1" },
  { "/weight/bool", DENSE ("1:3 2:9 5:0 5:256 5:1"), "bool[3]=0,1,1" },
  { "/weight/raw-bool", DENSE ("1:2 2:9 9#00ff"), "bool[2]=0,1" },
  { "/weight/int4", DENSE ("1:3 2:22 9#7f08"), "int4[3]=-1,7,-8" },
  { "/weight/uint4-as-int32", DENSE ("1:3 2:21 5:127 5:8"), "uint4[3]=15,7,8" },
  { "/weight/int2", DENSE ("1:5 2:26 9#e401"), "int2[5]=0,1,-2,-1,1" },
  { "/weight/strings", DENSE ("1:2 2:8 6\"a\" 6\"bc\""), "string[2]=a,bc" },
  { "/weight/empty", DENSE ("1:0 1:3 2:1"), "float32[0,3]=" },
  { "/weight/sparse-flat", SPARSE ("2{ 1:2 2:7 7#0003 }"), "int32[2,2]=7,0,0,8" },
  { "/weight/sparse-coordinates", SPARSE ("2{ 1:2 1:2 2:7 7#00010100 }"), "int32[2,2]=0,7,8,0" },
};

static const WeightCase faulty[] = {
  { "/weight/bad/too-long", DENSE ("1:1 2:1 9#000000000000f03f"), "8 bytes, but float32[1] needs 4" },
  { "/weight/bad/too-few", DENSE ("1:3 2:7 7:1"), "1 values, but int64[3] needs 3" },
  { "/weight/bad/wrong-field", DENSE ("1:500 2:6 4*2000"), "0 values" },
  { "/weight/bad/negative", DENSE ("1:-1 2:1"), "negative" },
  { "/weight/bad/overflow", DENSE ("1:4294967296 1:4294967296 2:1"), "would not fit" },
  { "/weight/bad/huge-claim", DENSE ("1:1000000000000 2:1 9#00"), "1 bytes" },
  { "/weight/bad/type", DENSE ("2:99 9#00"), "type is not known" },
  { "/weight/bad/sparse-outside", SPARSE ("2{ 1:2 2:7 7#0004 }"), "outside" },
  { "/weight/bad/sparse-count", SPARSE ("2{ 1:1 2:7 7#00 }"), "one index for each" },
  { "/weight/bad/sparse-no-indices", SPARSE (""), "one index for each" },
};

static void
test_sound (gconstpointer data)
{
  const WeightCase *c = data;
  g_autoptr (GraftModel) model = test_load_bytes (test_wire ("1:8 7{ %s }", c->initializer));

  g_assert_true (graft_weight_check (test_initializer (model, "w"), NULL));
  test_assert_initializer (model, "w", c->want);
}

static void
test_faulty (gconstpointer data)
{
  const WeightCase *c = data;
  g_autoptr (GraftModel) model = test_load_bytes (test_wire ("1:8 7{ %s }", c->initializer));
  g_autoptr (GError) error = NULL;

  g_assert_null (graft_weight_load (test_initializer (model, "w"), &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_BAD_TENSOR);
  test_assert_mentions (error, c->want);
}

static const WeightCase parts[] = {
  { "/weight/part/raw", DENSE ("1:2 1:1000 2:2 9*2000"), "uint8[3]=8,9,10" },
  { "/weight/part/packed", DENSE ("1:4000 2:21 9*2000"), "uint4[3]=4,0,5" },
  { "/weight/part/listed", DENSE ("1:12 2:7 7*12"), "int64[3]=8,9,10" },
};

static void
test_part (gconstpointer data)
{
  const WeightCase *c = data;
  g_autoptr (GraftModel) model = test_load_bytes (test_wire ("1:8 7{ %s }", c->initializer));
  g_autoptr (GraftTensor) part = graft_weight_load_part (test_initializer (model, "w"), 8, 3, NULL);

  test_assert_tensor (part, c->want);
}

static void
test_outlives_model (gconstpointer unused)
{
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftWeight) weight = NULL;
  g_autoptr (GraftTensor) tensor = NULL;

  test_put_file ("m.onnx", test_wire ("1:8 7{ " DENSE ("1:50000 2:2 9*50000") " }"));
  model = test_load ("m.onnx");
  weight = graft_weight_ref (test_initializer (model, "w"));
  g_clear_pointer (&model, graft_model_unref);
  tensor = graft_weight_load (weight, NULL);
  g_assert_cmpuint (graft_weight_get_byte_size (weight), ==, 50000);
  g_assert_cmpuint (((guint8 *) tensor->data)[49999], ==, 49999 % 61);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_ROWS (sound, test_sound);
  TEST_ADD_ROWS (parts, test_part);
  TEST_ADD_ROWS (faulty, test_faulty);
  test_add_in_folder ("/weight/outlives-model", NULL, test_outlives_model);
  return g_test_run ();
}
