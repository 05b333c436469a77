/* What tensors count as in use, which decides when a run is refused. */
#include "tensor/buffer.h"
#include "tensor/tensor.h"

static gsize
measure_room (void)
{
  gsize room = 0;

  for (gsize step = G_MAXSIZE / 4 + 1; step > 0; step /= 2)
    room += graft_buffer_fits (room + step) ? step : 0;
  return room;
}

static void
test_text_is_counted_once (void)
{
  gsize before = measure_room ();
  GraftTensor *tensor = graft_tensor_new (GRAFT_DTYPE_STRING, 1, (gint64[]){ 2 }, NULL);

  ((char **) tensor->data)[0] = g_strnfill (3000, 'a');
  ((char **) tensor->data)[1] = g_strnfill (5000, 'b');
  g_assert_cmpuint (graft_tensor_longest_string (tensor), ==, 5000);
  graft_tensor_count_text (tensor);
  graft_tensor_count_text (tensor);
  g_assert_cmpuint (before - measure_room (), >, 8000);
  g_assert_cmpuint (before - measure_room (), <, 8200);
  graft_tensor_unref (tensor);
  g_assert_cmpuint (measure_room (), ==, before);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/memory/text-is-counted-once", test_text_is_counted_once);
  return g_test_run ();
}
