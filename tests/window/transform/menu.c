/* The Tools menu. */
#include "window/harness.h"
#include "window/transform/suites.h"

/* What a screen of 720 pixels has left under a desktop's bar and the header. */
#define MAX_MENU_HEIGHT 560

/* Returns: how many items @menu and its submenus have */
static guint
assert_actions_exist (GraftWorkspace *workspace, GMenuModel *menu)
{
  guint count = 0;

  for (int i = 0; i < g_menu_model_get_n_items (menu); i++)
    {
      g_autoptr (GMenuLinkIter) links = g_menu_model_iterate_item_links (menu, i);
      g_autoptr (GMenuModel) inner = NULL;
      g_autofree char *action = NULL;

      if (g_menu_link_iter_get_next (links, NULL, &inner))
        count += assert_actions_exist (workspace, inner);
      else
        {
          g_assert_true (g_menu_model_get_item_attribute (menu, i, G_MENU_ATTRIBUTE_ACTION, "s", &action));
          g_assert_true (g_action_group_has_action (G_ACTION_GROUP (workspace), action + strlen ("win.")));
          count++;
        }
    }
  return count;
}

static void
test_fits_a_small_screen (void)
{
  GraftWorkspace *workspace = ui_open_text ("input x float32[2]; y = Neg(x); output y");
  GtkMenuButton *button = GTK_MENU_BUTTON (gtk_widget_get_ancestor (ui_find ("Tools"), GTK_TYPE_MENU_BUTTON));
  GtkWidget *popover;

  ui_click ("Tools");
  popover = GTK_WIDGET (gtk_menu_button_get_popover (button));
  g_assert_cmpuint (assert_actions_exist (workspace, gtk_menu_button_get_menu_model (button)), >, 20);
  g_assert_cmpint (gtk_widget_get_height (popover), <, MAX_MENU_HEIGHT);
  ui_click ("Add or Extract");
  ui_find ("Extract Selection");
  g_assert_cmpint (gtk_widget_get_height (popover), <, MAX_MENU_HEIGHT);
  ui_key ("Escape");
  ui_close (workspace);
}

static void
test_keys_work_after_a_submenu (void)
{
  GraftWorkspace *workspace = ui_open_text ("input x float32[2]; y = Neg(x); output y");

  ui_click_tool ("Diagnose/Table of Nodes");
  ui_wait_idle (workspace);
  ui_key ("ctrl+b");
  ui_find ("Make Batch Dynamic");

  ui_click_tool ("Deploy/Change Precision…");
  g_assert_true (gtk_widget_is_ancestor (gtk_window_get_focus (GTK_WINDOW (workspace)), ui_find ("fields")));
  ui_close (workspace);
}

void
add_menu_tests (void)
{
  g_test_add_func ("/tools-menu/keys-work-after-a-submenu", test_keys_work_after_a_submenu);
  g_test_add_func ("/tools-menu/fits-a-small-screen", test_fits_a_small_screen);
}
