/* Written straight to text: a JsonBuilder tree of every point costs four times what the layout does. */
#include "cli/geometry.h"

#include "cli/json.h"

#include <math.h>

#define HUNDREDTHS 100
/* For a number, and the name of its member. */
#define NUMBER_ROOM 48

/* Writes backwards, since printf would take longer than all the rest. Returns: the first digit */
static char *
put_digits (char *end, guint64 number)
{
  do
    *--end = (char) ('0' + number % 10);
  while ((number /= 10) > 0);
  return end;
}

static void
append_index (GString *text, const char *before, gsize index)
{
  char digits[NUMBER_ROOM] = "";

  g_string_append (text, before);
  g_string_append (text, put_digits (digits + NUMBER_ROOM - 1, index));
}

static void
append_pixels (GString *text, const char *before, double pixels)
{
  guint64 hundredths = (guint64) rint (fabs (pixels) * HUNDREDTHS);
  char digits[NUMBER_ROOM], *start = digits + NUMBER_ROOM;

  if (hundredths % 10 != 0)
    start = put_digits (start, hundredths % 10);
  start = put_digits (start, hundredths / 10 % 10);
  *--start = '.';
  start = put_digits (start, hundredths / HUNDREDTHS);
  if (pixels < 0 && hundredths > 0)
    *--start = '-';
  for (gsize i = strlen (before); i > 0; i--)
    *--start = before[i - 1];
  g_string_append_len (text, start, digits + NUMBER_ROOM - start);
}

static void
append_text (GString *text, const char *before, const char *string)
{
  graft_json_append_string (g_string_append (text, before), string);
}

static void
append_rect (GString *text, const GraftRect *rect)
{
  append_pixels (text, ",\"x\":", rect->x);
  append_pixels (text, ",\"y\":", rect->y);
  append_pixels (text, ",\"width\":", rect->width);
  append_pixels (text, ",\"height\":", rect->height);
}

/* The index in `groups` of the frame around something, or null. */
static void
append_enclosing_frame (GString *text, const char *before, const GraftScene *scene, const GraftGroup *group)
{
  const GraftFrame *frame = graft_scene_find_frame (scene, group);

  if (frame != NULL)
    append_index (text, before, (gsize) (frame - scene->frames));
  else
    g_string_append_printf (text, "%snull", before);
}

static void
append_box (GString *text, const GraftModel *model, const GraftScene *scene, guint index)
{
  static const char *const kinds[] = { "operator", "group",    "input",    "output",
                                       "capture",  "constant", "undefined" };
  const GraftBox *box = &scene->boxes[index];
  const GraftNode *node = graft_model_get_node (model, box->node);
  const GraftValue *value = graft_model_get_value (model, box->value);

  append_text (text, "\"name\":", node != NULL ? node->name : value != NULL ? value->name : box->group->name);
  append_text (text, ",\"kind\":", kinds[box->kind]);
  if (node != NULL)
    append_text (text, ",\"op\":", node->op_type);
  append_rect (text, &box->rect);
  append_enclosing_frame (text, ",\"group\":", scene,
                          box->kind == GRAFT_BOX_GROUP ? box->group->parent : box->group);
}

static void
append_edge (GString *text, const GraftModel *model, const GraftScene *scene, guint index)
{
  const GraftEdge *edge = &scene->edges[index];
  const GraftOutlet *outlet = &scene->outlets[edge->outlet];
  g_autoptr (GArray) points = graft_scene_trace_edge (scene, edge);

  append_index (text, "\"from\":", outlet->box);
  append_index (text, ",\"to\":", edge->to);
  append_text (text, ",\"value\":", graft_model_get_value (model, outlet->value)->name);
  g_string_append (text, ",\"points\":[");
  for (guint i = 0; i < points->len; i++)
    {
      append_pixels (text, i > 0 ? ",[" : "[", round (g_array_index (points, GraftPoint, i).x * 4) / 4);
      append_pixels (text, ",", round (g_array_index (points, GraftPoint, i).y * 4) / 4);
      g_string_append_c (text, ']');
    }
  g_string_append_c (text, ']');
}

static void
append_frame (GString *text, const GraftModel *model, const GraftScene *scene, guint index)
{
  const GraftFrame *frame = &scene->frames[index];

  append_text (text, "\"name\":", frame->group->name);
  append_rect (text, &frame->rect);
  append_enclosing_frame (text, ",\"parent\":", scene, frame->group->parent);
}

char *
graft_geometry_to_json (const GraftModel *model, const GraftScene *scene)
{
  const struct
  {
    const char *name;
    guint count;
    void (*append_members) (GString *, const GraftModel *, const GraftScene *, guint);
  } lists[] = {
    { "nodes", scene->n_boxes, append_box },
    { "edges", scene->n_edges, append_edge },
    { "groups", scene->n_frames, append_frame },
  };
  GString *text = g_string_new (NULL);

  append_pixels (text, "{\"width\":", scene->width);
  append_pixels (text, ",\"height\":", scene->height);
  for (gsize k = 0; k < G_N_ELEMENTS (lists); k++)
    {
      g_string_append_printf (text, ",\"%s\":[", lists[k].name);
      for (guint i = 0; i < lists[k].count; i++)
        {
          lists[k].append_members (g_string_append (text, i > 0 ? ",{" : "{"), model, scene, i);
          g_string_append_c (text, '}');
        }
      g_string_append_c (text, ']');
    }
  return g_string_free (g_string_append_c (text, '}'), FALSE);
}
