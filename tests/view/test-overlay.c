#include "support/feeds.h"
#include "tensor/convert.h"
#include "view/labels.h"
#include "view/overlay.h"
#include "view/photo.h"

typedef struct
{
  const char *path, *tensor;
  const char *other, *another; /* nullable */
  GraftReading likeliest, reading;
  const char *want; /* the figures, or the literal of the map */
} OverlayCase;

#define SAME(reading) GRAFT_READ_##reading, GRAFT_READ_##reading

/* The image is 100 by 100. */
static const OverlayCase overlay_cases[] = {
  { "/overlay/corners", "float32[1,3,6]=1,2,30,40,0.5,7,5,6,70,80,0.75,2,0,0,0,0,0,0", NULL, NULL,
    SAME (CORNERS), "5,6-70,80 2 0.75; 1,2-30,40 7 0.5; " },
  { "/overlay/corners/other-outputs", "float32[2,4]=1,2,30,40,5,6,70,80", "int64[2]=3,4",
    "float32[2]=0.125,0.5", SAME (CORNERS), "5,6-70,80 4 0.5; " },
  { "/overlay/corners/y-first", "float32[1,1,4]=0.25,0.5,0.75,1", NULL, NULL, GRAFT_READ_CORNERS,
    GRAFT_READ_CORNERS_Y_FIRST, "50,25-100,75 -1 nan; " },
  { "/overlay/corners/keypoints", "float32[1,1,9]=1,2,30,40,0.5,0,10,20,1", NULL, NULL, SAME (CORNERS),
    "1,2-30,40 0 0.5; 10,20 0 1; " },
  { "/overlay/detections", "float32[3,7]=0,1,2,30,40,0.5,7,0,5,6,70,80,0.75,2,1,9,9,20,20,1,3", NULL, NULL,
    SAME (DETECTIONS), "5,6-70,80 2 0.75; 1,2-30,40 7 0.5; " },
  { "/overlay/centres/columns",
    "float32[1,6,8]=20,21,70,0,0,0,0,0,20,20,70,0,0,0,0,0,10,10,20,0,0,0,0,0,10,10,20,0,0,0,0,0,"
    "0.5,0.75,0,0,0,0,0,0,0,0,0.5,0,0,0,0,0",
    NULL, NULL, SAME (CENTRES), "16,15-26,25 0 0.75; 60,60-80,80 1 0.5; " },
  { "/overlay/centres/logits", "float32[1,2,4]=0.5,0.5,0.25,0.25,0.5,0.5,0.5,0.25",
    "float32[1,2,3]=-9,0,-9,-9,-9,-9", NULL, SAME (CENTRES), "37.5,37.5-62.5,62.5 1 0.5; " },
  { "/overlay/points", "float32[1,2,3]=10,20,0.5,30,40,0.125", NULL, NULL, SAME (POINTS), "10,20 0 0.5; " },
  { "/overlay/classes", "int64[1,4,4]=0,0,0,0,0,2,2,0,0,0,0,0,0,0,0,1", NULL, NULL, SAME (CLASS_MAP),
    "int32[4,4]=0,0,0,0,0,2,2,0,0,0,0,0,0,0,0,1" },
  { "/overlay/mask/logits", "float32[1,1,4,4]=-1,-1,-1,-1,-1,0.25,3,-1,-1,-1,-1,-1,-1,-1,-1,-1", NULL, NULL,
    SAME (MASKS), "int32[4,4]=0,0,0,0,0,1,1,0,0,0,0,0,0,0,0,0" },
  { "/overlay/peaks", "float32[1,1,4,4]=-1,-1,-1,-1,-1,0.25,3,-1,-1,-1,-1,-1,-1,-1,-1,-1", NULL, NULL,
    GRAFT_READ_MASKS, GRAFT_READ_PEAKS, "62.5,37.5 0 3; " },
};

static void
test_overlay (gconstpointer data)
{
  const OverlayCase *c = data;
  g_autoptr (GraftTensor) tensor = test_tensor (c->tensor);
  g_autoptr (GPtrArray) others = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_tensor_unref);
  GraftOverlayRequest request = { tensor, others, 100, 100, 0.25 };
  GraftReading readings[GRAFT_N_READINGS];
  g_autoptr (GraftOverlay) overlay = NULL;
  g_autoptr (GString) text = g_string_new (NULL);

  if (c->other != NULL)
    g_ptr_array_add (others, test_tensor (c->other));
  if (c->another != NULL)
    g_ptr_array_add (others, test_tensor (c->another));
  g_assert_cmpuint (graft_list_readings (&request, readings), >, 0);
  g_assert_cmpint (readings[0], ==, c->likeliest);
  overlay = graft_overlay_new (&request, c->reading);
  for (guint i = 0; i < overlay->figures->len; i++)
    {
      const GraftFigure *figure = &g_array_index (overlay->figures, GraftFigure, i);

      g_string_append_printf (text, "%g,%g", figure->left, figure->top);
      if (!figure->is_point)
        g_string_append_printf (text, "-%g,%g", figure->right, figure->bottom);
      g_string_append_printf (text, " %d %g; ", (int) figure->label, figure->score);
    }
  if (overlay->map != NULL)
    test_assert_tensor (overlay->map, c->want);
  else
    g_assert_cmpstr (text->str, ==, c->want);
}

static void
test_scores_are_no_overlay (void)
{
  g_autoptr (GraftTensor) scores = test_tensor ("float32[1,1000]=ones");
  GraftReading readings[GRAFT_N_READINGS];

  g_assert_cmpuint (graft_list_readings (&(GraftOverlayRequest){ scores, NULL, 100, 100 }, readings), ==, 0);
}

static void
test_photo (void)
{
  GraftImageOptions options = { .bgr = TRUE, .mean = { 0.2, 0.4, 0.6 }, .deviation = { 0.2, 0.2, 0.2 } };
  g_autoptr (GraftTensor) input = test_tensor ("float32[1,8,9,3]=ones"),
                          tokens = test_tensor ("float32[1,12,32]=ones");
  g_autoptr (GraftTensor) photo = graft_tensor_restore_photo (input, &options);

  g_assert_cmpint (photo->shape[0], ==, 8);
  g_assert_cmpint (photo->shape[1], ==, 9);
  g_assert_cmpmem (photo->data, 3, ((guint8[]){ 204, 153, 102 }), 3);
  g_assert_null (graft_tensor_restore_photo (tokens, NULL));
}

typedef struct
{
  const char *path, *text;
  const char *want; /* apart by `|`; %NULL for a refusal */
} LabelCase;

static const LabelCase label_cases[] = {
  { "/labels/lines", "\xef\xbb\xbftench, a fish\r\n\r\ncat\r\n\r\n", "tench, a fish||cat" },
  { "/labels/commas", "cat, dog", "cat|dog" },
  { "/labels/vocabulary", "[PAD]\nit's\nthe", "[PAD]|it's|the" },
  { "/labels/python", "{0: 'cat', 2: \"jack-o'-lantern\"}", "cat||jack-o'-lantern" },
  { "/labels/json-list", "[\"caf\\u00e9\",\n \"dog\"]\n", "café|dog" },
  { "/labels/imagenet-index", "{\"1\": [\"n02\", \"dog\"], \"0\": [\"n01\", \"cat\"]}", "cat|dog" },
  { "/labels/configuration", "{\"size\": 3, \"id2label\": {\"0\": \"cat\", \"1\": \"dog\"}, \"x\": null}",
    "cat|dog" },
  { "/labels/other-json", "{\"cat\": 0, \"dog\": 1}", NULL },
  { "/labels/empty", "\n", NULL },
};

static void
test_labels (gconstpointer data)
{
  const LabelCase *c = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) labels = graft_labels_parse (c->text, &error);
  g_autofree char *joined = NULL;

  if (labels != NULL)
    {
      g_ptr_array_add (labels, NULL);
      joined = g_strjoinv ("|", (GStrv) labels->pdata);
    }
  g_assert_cmpstr (joined, ==, c->want);
  g_assert_true ((error != NULL) == (c->want == NULL));
}

static void
test_labels_in_metadata (void)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[1]; output x");
  g_autoptr (GPtrArray) labels = NULL;

  g_array_append_val (model->metadata, ((GraftProperty){ "names", "{0: 'cat', 1: 'dog'}" }));
  labels = graft_model_dup_labels (model);
  g_assert_cmpstr (labels->pdata[1], ==, "dog");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (overlay_cases, test_overlay);
  TEST_ADD_CASES (label_cases, test_labels);
  g_test_add_func ("/overlay/scores", test_scores_are_no_overlay);
  g_test_add_func ("/overlay/photo", test_photo);
  g_test_add_func ("/labels/metadata", test_labels_in_metadata);
  return g_test_run ();
}
