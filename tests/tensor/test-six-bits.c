/* Six-bit floats in a file: raw data packs four into three bytes, and a list holds one in each entry. */
#include "model/format/elements.h"
#include "support/model-text.h"

/* The codes are 1, 8, 63, 20 and 33. */
#define NUMBERS "float6_e2m3fn[5]=0.125,1,-7.5,3,-0.125"

static const guint8 packed[] = { 0x01, 0xf2, 0x53, 0x21 };

static void
test_raw (void)
{
  g_autoptr (GraftArena) arena = graft_arena_new ();
  g_autoptr (GraftTensor) numbers = test_tensor (NUMBERS);
  g_autoptr (GraftTensor) again = test_tensor ("float6_e2m3fn[5]=zeros");
  GraftPayload raw = graft_elements_write_raw (arena, numbers);

  g_assert_cmpmem (raw.data, raw.length, packed, sizeof packed);
  g_assert_true (graft_elements_read_raw (again, &raw, NULL));
  test_assert_tensor (again, NUMBERS);
}

static void
test_listed (void)
{
  g_autoptr (GraftTensor) numbers = test_tensor ("float6_e2m3fn[5]=zeros");
  Onnx__Tensor message = { .n_int32s = 5, .int32s = (gint32[]){ 1, 8, 63, 20, 33 } };

  g_assert_cmpuint (graft_elements_listed_size (numbers->dtype, 5), ==, 5);
  graft_elements_read_listed (numbers, &message);
  test_assert_tensor (numbers, NUMBERS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/six-bits/raw", test_raw);
  g_test_add_func ("/six-bits/listed", test_listed);
  return g_test_run ();
}
