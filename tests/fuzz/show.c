#include "check/check.h"
#include "layout/scene.h"
#include "targets.h"

#include <math.h>

static double
measure_text (GraftFont font, const char *text)
{
  return 7.0 * (double) strlen (text);
}

static void
lay_out (const GraftGraph *graph, const GraftShapes *shapes)
{
  g_autoptr (GraftGroups) groups = graft_groups_new (graph, shapes, GRAFT_FIND_MODULES | GRAFT_FIND_IDIOMS);
  const GraftSceneOptions options = { measure_text, .look = graph->n_nodes % (2 * GRAFT_LOOK_SIDEWAYS) };
  g_autoptr (GraftScene) scene = graft_scene_new (graph, shapes, groups, &options, NULL, NULL);

  g_assert (isfinite (scene->width) && isfinite (scene->height));
}

GraftShapes *
fuzz_show (const GraftModel *model)
{
  GraftShapes *shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  g_ptr_array_unref (graft_check_graphs (model, shapes));
  for (guint i = 0; i < graphs->len; i++)
    lay_out (graphs->pdata[i], shapes);
  return shapes;
}
