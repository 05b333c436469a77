/* Reads a model, infers its shapes and lays it out fully expanded. Prints each step's milliseconds as JSON.
 */
#include "layout/scene.h"
#include "model/io.h"
#include "render/fonts.h"

static void
print_lap (const char *step, GTimer *timer)
{
  g_print ("\"%s\": %.2f, ", step, 1000 * g_timer_elapsed (timer, NULL));
  g_timer_start (timer);
}

int
main (int argc, char **argv)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftModel) model = argc == 2 ? graft_model_load (argv[1], NULL, &error) : NULL;

  if (model == NULL)
    {
      g_printerr ("%s\n", error != NULL ? error->message : "usage: layout-probe MODEL");
      return 2;
    }
  g_print ("{");
  print_lap ("read", timer);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  print_lap ("infer", timer);
  graft_fonts_prepare ();
  print_lap ("fonts", timer);
  g_autoptr (GraftGroups) groups =
      graft_groups_new (model->graph, shapes, GRAFT_FIND_MODULES | GRAFT_FIND_IDIOMS);
  print_lap ("group", timer);
  g_autoptr (GraftScene) scene =
      graft_scene_new (model->graph, shapes, groups, &(GraftSceneOptions){ graft_fonts_measure }, NULL, NULL);
  print_lap ("arrange", timer);
  g_print ("\"nodes\": %u, \"width\": %.0f}\n", model->graph->n_nodes, scene->width);
  return 0;
}
