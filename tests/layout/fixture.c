#include "layout/fixture.h"

#include <math.h>

double
measure_evenly (GraftFont font, const char *text)
{
  return 6.0 * g_utf8_strlen (text, -1);
}

void
drawn_show (Drawn *drawn, const GraftGraph *graph, DrawFlags flags)
{
  g_autofree gboolean *open = NULL;
  GraftLook look = (flags & DRAW_WITHOUT_ARITHMETIC ? GRAFT_LOOK_FOLD_ARITHMETIC : 0)
                   | (flags & DRAW_FOLDED ? GRAFT_LOOK_FOLD_QUANTISERS : 0)
                   | (flags & DRAW_SIDEWAYS ? GRAFT_LOOK_SIDEWAYS : 0)
                   | (flags & DRAW_IN_FULL ? GRAFT_LOOK_ALL_ATTRIBUTES | GRAFT_LOOK_NODE_NAMES : 0);

  g_clear_pointer (&drawn->scene, graft_scene_unref);
  g_clear_pointer (&drawn->groups, graft_groups_unref);
  drawn->groups = graft_groups_new (graph, drawn->shapes,
                                    (flags & DRAW_FLAT ? 0 : GRAFT_FIND_MODULES)
                                        | (flags & DRAW_FOLDED ? GRAFT_FIND_IDIOMS : 0));
  if (flags & DRAW_OVERVIEW)
    open = graft_groups_dup_opening_state (drawn->groups);
  else if (flags & DRAW_COLLAPSED)
    open = g_new0 (gboolean, graft_groups_count (drawn->groups));
  drawn->scene = graft_scene_new (graph, drawn->shapes, drawn->groups,
                                  &(GraftSceneOptions){ measure_evenly, open, look }, NULL, NULL);
  assert_sound (drawn->scene);
}

Drawn *
draw_text (const char *text, DrawFlags flags)
{
  Drawn *drawn = g_new0 (Drawn, 1);

  drawn->model = test_model (text);
  drawn->shapes = graft_infer (drawn->model, NULL, NULL, NULL);
  drawn_show (drawn, drawn->model->graph, flags);
  return drawn;
}

void
drawn_free (Drawn *drawn)
{
  graft_scene_unref (drawn->scene);
  graft_groups_unref (drawn->groups);
  graft_shapes_unref (drawn->shapes);
  graft_model_unref (drawn->model);
  g_free (drawn);
}

const GraftBox *
drawn_box (const Drawn *drawn, const char *node)
{
  return graft_scene_find_node (drawn->scene, test_node (drawn->model, node)->id);
}

char *
drawn_rows (const Drawn *drawn, const char *node)
{
  const GraftBox *box = drawn_box (drawn, node);
  GString *rows = g_string_new (NULL);

  for (guint i = 0; i < box->n_rows; i++)
    {
      g_autofree char *row = graft_text_to_string (drawn->scene->rows[box->first_row + i].text);

      g_string_append_printf (rows, "%s%s", i > 0 ? "; " : "", row);
    }
  return g_string_free (rows, FALSE);
}

char *
describe_groups (const GraftGroups *groups)
{
  GString *text = g_string_new (NULL);

  for (guint i = 1; i < graft_groups_count (groups); i++)
    {
      const GraftGroup *group = graft_groups_get (groups, i);

      g_string_append_printf (text, "%s%.*s%s:%u", i > 1 ? " " : "", (int) group->depth - 1, ">>>>>>",
                              group->name, group->n_nodes);
      if (group->n_repeats > 0)
        g_string_append_printf (text, "%s%u", group->alike ? "×" : "~", group->n_repeats);
    }
  return g_string_free (text, FALSE);
}

char *
drawn_titles (const Drawn *drawn)
{
  GString *titles = g_string_new (NULL);

  for (const GraftBox *box = drawn->scene->boxes; box < drawn->scene->boxes + drawn->scene->n_boxes; box++)
    if (box->value == 0)
      g_string_append_printf (titles, "%s%s", titles->len > 0 ? " " : "", box->title->runs[0].text);
  return g_string_free (titles, FALSE);
}

static guint
count_touching (const GraftScene *scene, GraftPart part, GraftRect rect)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (guint));

  graft_scene_query (scene, part, &rect, found);
  return found->len;
}

static guint
count_labels (const GraftScene *scene, GraftRect rect)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (guint));
  guint count = 0;

  graft_scene_query (scene, GRAFT_PART_OUTLET, &rect, found);
  for (guint i = 0; i < found->len; i++)
    count += scene->outlets[g_array_index (found, guint, i)].label != NULL;
  return count;
}

static void
assert_within (GraftRect inner, GraftRect outer)
{
  GraftRect both = graft_rect_union (inner, outer);

  g_assert_cmpfloat_with_epsilon (both.width, outer.width, 0.01);
  g_assert_cmpfloat_with_epsilon (both.height, outer.height, 0.01);
}

static void
assert_box_is_sound (const GraftScene *scene, const GraftBox *box)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint));
  const GraftGroup *home = box->kind == GRAFT_BOX_GROUP ? box->group->parent : box->group;

  assert_within (box->rect, (GraftRect){ 0, 0, scene->width, scene->height });
  g_assert_cmpuint (count_touching (scene, GRAFT_PART_BOX, box->rect), ==, 1);
  g_assert_cmpuint (count_touching (scene, GRAFT_PART_OUTLET, box->rect), ==, 0);
  graft_scene_query (scene, GRAFT_PART_FRAME, &box->rect, frames);
  g_assert_cmpuint (frames->len, ==, home->depth);
  for (guint i = 0; i < frames->len; i++)
    {
      const GraftFrame *frame = &scene->frames[g_array_index (frames, guint, i)];

      g_assert_true (graft_group_contains (frame->group, home));
      assert_within (box->rect, frame->rect);
    }
}

static void
assert_edge_is_sound (const GraftScene *scene, const GraftEdge *edge)
{
  g_autoptr (GArray) points = graft_scene_trace_edge (scene, edge);
  const GraftPoint *way = (const GraftPoint *) points->data, *end = &way[points->len - 1];
  const GraftOutlet *outlet = &scene->outlets[edge->outlet];
  GraftRect from = graft_scene_turn_rect (scene, scene->boxes[outlet->box].rect);
  GraftRect to = graft_scene_turn_rect (scene, scene->boxes[edge->to].rect);

  for (GraftPoint *point = (GraftPoint *) points->data; point <= end; point++)
    *point = graft_scene_turn_point (scene, point->x, point->y);
  g_assert_cmpfloat_with_epsilon (way->x, outlet->x, 0.01);
  g_assert_cmpfloat_with_epsilon (way->y, from.y + from.height, 0.01);
  g_assert_cmpfloat_with_epsilon (end->y, to.y, 0.01);
  g_assert_cmpfloat (fabs (end->x - to.x - to.width / 2), <, to.width / 2);
  for (; way < end; way++)
    {
      GraftRect step = graft_rect_union ((GraftRect){ way->x, way->y }, (GraftRect){ way[1].x, way[1].y });

      if (!edge->backward)
        g_assert_cmpfloat (way[1].y, >=, way->y - 0.01);
      if (step.height <= 1)
        continue;
      step =
          graft_scene_turn_rect (scene, (GraftRect){ step.x, step.y + 0.4, step.width, step.height - 0.8 });
      g_assert_cmpuint (count_touching (scene, GRAFT_PART_BOX, step), ==, 0);
      g_assert_cmpuint (count_labels (scene, step), ==, 0);
    }
}

void
assert_sound (const GraftScene *scene)
{
  for (guint i = 0; i < scene->n_boxes; i++)
    assert_box_is_sound (scene, &scene->boxes[i]);
  for (guint i = 0; i < scene->n_outlets; i++)
    if (scene->outlets[i].label != NULL)
      {
        GraftRect label = graft_outlet_get_label_rect (&scene->outlets[i]);

        g_assert_cmpuint (count_labels (scene, label), ==, 1);
      }
  for (guint i = 0; i < scene->n_edges; i++)
    assert_edge_is_sound (scene, &scene->edges[i]);
}

char *
write_decoder (guint n_layers)
{
  static const char *const layer = "n$ = Relu(x$) name=/layers.$/norm/Relu\n"
                                   "q$ = MatMul(n$, w) name=/layers.$/attention/q/MatMul\n"
                                   "k$ = MatMul(n$, w) name=/layers.$/attention/k/MatMul\n"
                                   "s$ = Shape(n$) name=/layers.$/attention/Shape\n"
                                   "r$ = Reshape(q$, s$) name=/layers.$/attention/Reshape\n"
                                   "a$ = Mul(r$, k$) name=/layers.$/attention/Mul\n"
                                   "m$ = Add(a$, mask) name=/layers.$/attention/Add\n"
                                   "p$ = Softmax(m$) name=/layers.$/attention/Softmax\n"
                                   "x# = Add(x$, p$) name=/layers.$/Add\n";
  GString *text =
      g_string_new ("input x0 float32[batch,8]; input mask float32[batch,8]; init w float32[8,8]=random\n");

  for (guint i = 0; i < n_layers; i++)
    for (const char *at = layer; *at != '\0'; at++)
      if (*at == '$' || *at == '#')
        g_string_append_printf (text, "%u", i + (*at == '#'));
      else
        g_string_append_c (text, *at);
  g_string_append_printf (text, "y = Tanh(x%u); output y", n_layers);
  return g_string_free (text, FALSE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_group_tests ();
  add_folding_tests ();
  add_structure_tests ();
  add_scene_tests ();
  add_picture_tests ();
  return g_test_run ();
}
