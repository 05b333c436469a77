#include "support/feeds.h"
#include "view/picture.h"

#include <math.h>

typedef struct
{
  const char *path, *tensor;
  int rows, columns, channels;
} SliceCase;

static const SliceCase slice_cases[] = {
  { "/view/slice/scalar", "float32[]=1", -1, -1, -1 },
  { "/view/slice/scores", "float32[1,10]=ones", 1, -1, -1 },
  { "/view/slice/nchw", "float32[2,8,6,6]=ones", 2, 3, 1 },
  { "/view/slice/nhwc", "float32[1,6,9,3]=ones", 1, 2, 3 },
  { "/view/slice/pointwise-weights", "float32[8,4,1,1]=ones", 0, 1, -1 },
};

static void
test_slice (gconstpointer data)
{
  const SliceCase *c = data;
  g_autoptr (GraftTensor) tensor = test_tensor (c->tensor);
  GraftSlice slice = graft_slice_for_tensor (tensor);

  g_assert_cmpint (slice.rows, ==, c->rows);
  g_assert_cmpint (slice.columns, ==, c->columns);
  g_assert_cmpint (slice.channels, ==, c->channels);
}

static void
test_other_axes (void)
{
  g_autoptr (GraftTensor) tensor = test_tensor ("int32[2,2,2]=0,1,2,3,4,5,6,7");
  GraftSlice slice = graft_slice_for_tensor (tensor);
  g_autofree char *text = NULL;

  graft_slice_move_to (&slice, tensor, 2);
  graft_slice_set_axes (&slice, tensor, 2, 0);
  text = graft_slice_to_text (&slice, tensor, NULL);
  g_assert_cmpstr (text, ==, "2\t6\n3\t7\n");
}

static GraftPicture *
draw (GraftPictureKind kind, const GraftTensor *tensor)
{
  GraftSlice slice = graft_slice_for_tensor (tensor);

  g_assert_true (graft_picture_suits (kind, &slice, tensor));
  return graft_picture_new (kind, &slice, tensor, 2, NULL, NULL);
}

static void
test_grid (void)
{
  static const gint64 elements[] = { 0, 1, -1, 4, 5, 2, 3, -1, 6, 7 };
  g_autoptr (GraftTensor) tensor = test_tensor ("float32[2,2,2]=-1,0,0,0,0,0,nan,4");
  g_autoptr (GraftPicture) picture = draw (GRAFT_PICTURE_CHANNELS, tensor);

  g_assert_cmpmem (picture->elements, sizeof (gint64) * picture->width * picture->height, elements,
                   sizeof elements);
  g_assert_cmpfloat (picture->low, ==, -4);
  g_assert_cmpint (picture->peak, ==, 9);
  g_assert_cmphex (picture->pixels[1], ==, graft_picture_get_colour (picture, 0.5));
  g_assert_cmphex (picture->pixels[8], ==, GRAFT_NON_FINITE_COLOUR);
}

static void
test_rgb (void)
{
  g_autoptr (GraftTensor) tensor = test_tensor ("uint8[3,2,2]=16,0,0,0,32,0,0,0,48,0,0,0");
  g_autoptr (GraftPicture) picture = draw (GRAFT_PICTURE_RGB, tensor);

  g_assert_cmphex (picture->pixels[0], ==, 0xff102030);
}

static void
test_shrinking_keeps_outliers (void)
{
  g_autoptr (GraftTensor) tensor = test_tensor ("float32[1500,1500]=zeros");
  g_autoptr (GraftPicture) picture = NULL;

  ((float *) tensor->data)[1501] = 9;
  ((float *) tensor->data)[tensor->count - 1] = NAN;
  picture = draw (GRAFT_PICTURE_HEAT_MAP, tensor);
  g_assert_cmpint (picture->step, ==, 2);
  g_assert_cmpint (picture->elements[0], ==, 1501);
  g_assert_true (picture->has_non_finite);
  g_assert_cmpint (picture->peak, ==, 0);
}

static void
test_classes (void)
{
  g_autoptr (GraftTensor) shares = test_tensor ("float32[3]=0.25,0.75,0"),
                          logits = test_tensor ("float32[3]=5,-inf,5");
  GraftClassScore best[2];
  gboolean were_logits;

  g_assert_cmpuint (graft_rank_classes (shares, 2, best, &were_logits), ==, 2);
  g_assert_false (were_logits);
  g_assert_cmpint (best[0].index, ==, 1);
  g_assert_cmpfloat (best[0].probability, ==, 0.75);
  graft_rank_classes (logits, 2, best, &were_logits);
  g_assert_true (were_logits);
  g_assert_cmpfloat (best[1].probability, ==, 0.5);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (slice_cases, test_slice);
  g_test_add_func ("/view/other-axes", test_other_axes);
  g_test_add_func ("/view/grid", test_grid);
  g_test_add_func ("/view/rgb", test_rgb);
  g_test_add_func ("/view/shrinking-keeps-outliers", test_shrinking_keeps_outliers);
  g_test_add_func ("/view/classes", test_classes);
  return g_test_run ();
}
