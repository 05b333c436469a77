/* Random networks, written for any size and traced at one. Changed to another size, each has to give what it
 * gives when traced there, or be refused. The sizes are such that channels, rows and columns coincide. */
#include "size/traced.h"
#include "transform/size/change-size.h"

#define N_SEEDS 150
#define MAX_MAPS 16

/* A feature map, `[1, channels, h // stride, w // stride]`. */
typedef struct
{
  guint value;
  int channels, stride;
} Map;

typedef struct
{
  GRand *random;
  GString *text;
  guint n_values;
  Map maps[MAX_MAPS];
  int n_maps;
} Network;

static int
pick (Network *self, int count)
{
  return g_rand_int_range (self->random, 0, count);
}

/* Adds a node or, for a literal, a constant. `H`, `W` and `C` between `<` and `>` are the sizes of @map. */
static guint G_GNUC_PRINTF (3, 4) add (Network *self, Map map, const char *format, ...)
{
  g_autofree char *statement = NULL;
  gboolean is_size = FALSE;
  va_list args;

  va_start (args, format);
  statement = g_strdup_vprintf (format, args);
  va_end (args);
  g_string_append_printf (self->text,
                          g_ascii_islower (*statement) ? "init v%u " : "v%u = ", ++self->n_values);
  for (const char *c = statement; *c != '\0'; c++)
    {
      is_size = *c == '<' || (is_size && *c != '>');
      if (is_size && *c == 'C')
        g_string_append_printf (self->text, "%d", map.channels);
      else if (is_size && (*c == 'H' || *c == 'W'))
        g_string_append_printf (self->text, "(%c//%d)", g_ascii_tolower (*c), map.stride);
      else
        g_string_append_c (self->text, *c);
    }
  g_string_append_c (self->text, '\n');
  return self->n_values;
}

static guint
reshape (Network *self, Map map, guint value, const char *target)
{
  g_auto (GStrv) sizes = g_strsplit (target, ",", -1);
  guint count = g_strv_length (sizes);
  g_autofree char *listed = NULL;

  if (pick (self, 3) == 0)
    strcpy (sizes[1 + pick (self, (int) count - 1)], "0-1");
  listed = g_strjoinv (">,<", sizes);
  return add (self, map, "Reshape(v%u, v%u)", value, add (self, map, "int64[%u]=<%s>", count, listed));
}

/* 0, 1, 2... along the last axis, or with @as_column along the one before. */
static guint
count_up (Network *self, Map map, const char *size, gboolean as_column)
{
  guint start = add (self, map, "float32[]=0"), step = add (self, map, "float32[]=1");
  guint ramp = add (self, map, "Range(v%u, v%u, v%u)", start, add (self, map, "float32[]=<%s>", size), step);

  return as_column ? add (self, map, "Unsqueeze(v%u, v%u)", ramp, add (self, map, "int64[1]=1")) : ramp;
}

static Map
convolve (Network *self, Map map)
{
  int channels = 4 << pick (self, 3), stride = map.stride < 4 ? 1 + pick (self, 2) : 1;
  guint kernel = add (self, map, "float32[%d,<C>,3,3]=random:%d", channels, pick (self, 99));
  guint sums =
      add (self, map, "Conv(v%u, v%u) pads=[1,1,1,1] strides=[%d,%d]", map.value, kernel, stride, stride);

  return (Map){ add (self, map, "Softsign(v%u)", sums), channels, map.stride * stride };
}

static Map
shuffle_channels (Network *self, Map map)
{
  guint groups = reshape (self, map, map.value, "(1),(2),C//2,(H),(W)");

  map.value =
      reshape (self, map, add (self, map, "Transpose(v%u) perm=[0,2,1,3,4]", groups), "(1),(C),(H),(W)");
  return map;
}

static Map
shuffle_pixels (Network *self, Map map)
{
  guint blocks;

  if (map.stride == 1 || map.channels < 16)
    return shuffle_channels (self, map);
  blocks = reshape (self, map, map.value, "(1),C//4,(2),(2),(H),(W)");
  blocks = add (self, map, "Transpose(v%u) perm=[0,1,4,2,5,3]", blocks);
  return (Map){ reshape (self, map, blocks, "(1),C//4,2*H,2*W"), map.channels / 4, map.stride / 2 };
}

static Map
gather_patches (Network *self, Map map)
{
  guint blocks;

  if (map.stride == 4 || map.channels > 8)
    return convolve (self, map);
  blocks = reshape (self, map, map.value, "(1),(C),H//2,(2),W//2,(2)");
  blocks = add (self, map, "Transpose(v%u) perm=[0,1,3,5,2,4]", blocks);
  return (Map){ reshape (self, map, blocks, "(1),4*C,H//2,W//2"), map.channels * 4, map.stride * 2 };
}

static Map
join_earlier_map (Network *self, Map map)
{
  Map other = self->maps[pick (self, self->n_maps)];
  guint sizes = add (self, other, "int64[4]=1,%d,<H>,<W>", map.channels);
  guint resized = add (self, map, "Resize(v%u, '', '', v%u) mode=%s", map.value, sizes,
                       pick (self, 2) ? "linear" : "nearest");

  other.value = add (self, map, "Concat(v%u, v%u) axis=1", resized, other.value);
  other.channels += map.channels;
  return convolve (self, other);
}

static Map
add_coordinates (Network *self, Map map)
{
  gboolean down = pick (self, 2);
  guint places = count_up (self, map, down ? "H" : "W", down);

  places =
      add (self, map, "Add(v%u, v%u)", places, add (self, map, "float32[]=%s", pick (self, 2) ? "0.5" : "0"));
  if (pick (self, 2))
    places = add (self, map, "Div(v%u, v%u)", places, add (self, map, "float32[]=<%s>", down ? "H" : "W"));
  if (pick (self, 2))
    places = add (self, map, "Expand(v%u, v%u)", places, add (self, map, "int64[4]=1,<C>,<H>,<W>"));
  map.value = add (self, map, "Add(v%u, v%u)", map.value, places);
  return map;
}

static Map
excite (Network *self, Map map)
{
  static const char *const windows[] = { "<H>,<W>", "1,<W>", "<H>,1" };
  guint pooled = add (self, map, "%sPool(v%u) kernel_shape=[%s]", pick (self, 2) ? "Max" : "Average",
                      map.value, windows[pick (self, 3)]);

  map.value = add (self, map, "Mul(v%u, v%u)", map.value, pooled);
  return map;
}

static Map
attend (Network *self, Map map)
{
  guint keys, tokens, scores;

  if (map.stride == 1)
    return convolve (self, map);
  keys = reshape (self, map, map.value, "(1),(C),H*W");
  tokens = add (self, map, "Transpose(v%u) perm=[0,2,1]", keys);
  scores = add (self, map, "MatMul(v%u, v%u)", tokens, keys);
  if (pick (self, 2))
    {
      guint rows = count_up (self, map, "H*W", TRUE);
      guint seen = add (self, map, "LessOrEqual(v%u, v%u)", count_up (self, map, "H*W", FALSE), rows);

      scores = add (self, map, "Where(v%u, v%u, v%u)", seen, scores, add (self, map, "float32[]=-1e30"));
    }
  tokens = add (self, map, "MatMul(v%u, v%u)",
                add (self, map, "Softmax(v%u)", add (self, map, "Softsign(v%u)", scores)), tokens);
  map.value =
      add (self, map, "Transpose(v%u) perm=[0,3,1,2]", reshape (self, map, tokens, "(1),(H),(W),(C)"));
  return map;
}

static Map
roll (Network *self, Map map)
{
  int axis = 1 + pick (self, 3);
  const char *size = (const char *[]){ "C", "H", "W" }[axis - 1];
  guint axes = add (self, map, "int64[1]=%d", axis),
        cut = add (self, map, "int64[1]=%d", pick (self, 2) ? 1 : -1);
  guint tail = add (self, map, "Slice(v%u, v%u, v%u, v%u)", map.value, cut,
                    add (self, map, "int64[1]=<%s>", size), axes);
  guint head =
      add (self, map, "Slice(v%u, v%u, v%u, v%u)", map.value, add (self, map, "int64[1]=0"), cut, axes);

  map.value = add (self, map, "Concat(v%u, v%u) axis=%d", tail, head, axis);
  return map;
}

/* As a detector ends: two maps as one list of cells, each with its stride. */
static guint
list_cells (Network *self)
{
  guint cells[2], strides[2];

  for (int i = 0; i < 2; i++)
    {
      Map map = self->maps[i == 0 ? self->n_maps - 1 : pick (self, self->n_maps)];

      cells[i] = reshape (self, map, add (self, map, "ReduceMean(v%u) axes=[1]", map.value), "(1),(1),H*W");
      strides[i] = add (self, map, "ConstantOfShape(v%u) value=float32[1]=%d",
                        add (self, map, "int64[1]=<H*W>"), map.stride);
    }
  cells[0] = add (self, self->maps[0], "Concat(v%u, v%u) axis=2", cells[0], cells[1]);
  return add (self, self->maps[0], "Mul(v%u, v%u)", cells[0],
              add (self, self->maps[0], "Concat(v%u, v%u) axis=0", strides[0], strides[1]));
}

static char *
write_network (GRand *random)
{
  static Map (*const layers[]) (
      Network *, Map) = { convolve,         convolve,        shuffle_channels, shuffle_pixels, gather_patches,
                          join_earlier_map, add_coordinates, excite,           attend,         roll };
  Network self = { random, g_string_new ("input v0 float32[1,4,<h>,<w>]\n"), .maps = { { 0, 4, 1 } },
                   .n_maps = 1 };

  for (int n_layers = 3 + pick (&self, 5); self.n_maps <= n_layers; self.n_maps++)
    self.maps[self.n_maps] = layers[pick (&self, G_N_ELEMENTS (layers))](&self, self.maps[self.n_maps - 1]);
  g_string_append_printf (self.text, "output v%u\n",
                          pick (&self, 2) ? list_cells (&self) : self.maps[self.n_maps - 1].value);
  return g_string_free (self.text, FALSE);
}

/* Returns: %FALSE if it was refused */
static gboolean
try_seed (guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autofree char *text = write_network (random);
  g_autofree char *numbers = NULL;
  gint64 h = 4 * g_rand_int_range (random, 2, 7), old_w = seed % 3 == 0 ? 32 : 16;
  gint64 w = seed % 7 == 0 ? old_w : 4 * g_rand_int_range (random, 2, 7);
  g_autoptr (GraftModel) frozen = trace_model (text, 16, old_w, seed % 2);
  g_autoptr (GraftModel) truth = trace_model (text, h, w, FALSE);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftModel) changed = NULL;

  g_test_message ("seed %u:\n%s", seed, g_test_verbose () ? text : "");
  numbers = fill_in_sizes ("v0=1,4,<h>,<w>", h, w);
  changed = test_transform (&graft_change_size, seed % 5 < 2 ? numbers : "v0=1,4,h,w", frozen, &error);
  if (changed == NULL)
    {
      g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
      g_test_message ("%s", error->message);
      return FALSE;
    }
  g_assert_true (assert_same_unless_stopped (changed, truth));
  return TRUE;
}

static void
test_random_networks (void)
{
  guint n_seeds = g_test_thorough () ? 40 * N_SEEDS : N_SEEDS, n_changed = 0;

  for (guint32 seed = 0; seed < n_seeds; seed++)
    n_changed += try_seed (seed);
  g_test_message ("%u of %u were changed", n_changed, n_seeds);
  g_assert_cmpuint (n_changed, >=, n_seeds * 95 / 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/size/random-networks", test_random_networks);
  return g_test_run ();
}
