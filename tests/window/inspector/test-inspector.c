#include "app/canvas/canvas.h"
#include "app/inspector/glossary.h"
#include "app/shell/application.h"
#include "app/shell/popovers.h"
#include "line/line.h"
#include "support/model-text.h"
#include "window/harness.h"

#define CNN                                                                                                  \
  "input image float32[1,3,8,8]; input offset float32[1]; init w float32[4,3,3,3]=random;"                   \
  "init b float32[4]=zeros; c = Conv(image, w) name=conv; r = Cast(c) to=1 name=cast;"                       \
  "y = Add(r, offset); output y float32[1,4,6,6]"

static GraftWorkspace *workspace;

static void
select_node (const char *name)
{
  graft_document_select_node (ui_document (), test_node (ui_model (), name)->id);
  ui_settle ();
}

static void
assert_edge (const char *value, const char *want)
{
  ui_wait_idle (workspace);

  g_autofree char *got = graft_canvas_dup_edge_label (graft_workspace_get_canvas (workspace),
                                                      test_value (ui_model (), value)->id);

  g_assert_cmpstr (got, ==, want);
}

static void
assert_attribute (const char *node, const char *name, const char *want)
{
  const GraftAttr *attr = graft_node_find_attr (test_node (ui_model (), node), name);
  g_autofree char *got = attr != NULL ? graft_attr_to_text (attr) : NULL;

  g_assert_cmpstr (got, ==, want);
}

static const char *
get_field (const char *name)
{
  return gtk_editable_get_text (GTK_EDITABLE (ui_find (name)));
}

static gboolean
has_focus (const char *name)
{
  return gtk_widget_is_ancestor (gtk_window_get_focus (GTK_WINDOW (workspace)), ui_find (name));
}

static void
test_shape (void)
{
  workspace = ui_open_text (CNN);
  ui_fill ("Shape of image", "(4, 3, 8, 8)");
  assert_edge ("y", "4×4×6×6");
  g_assert_cmpstr (get_field ("Shape of image"), ==, "4, 3, 8, 8");
  g_assert_true (has_focus ("Shape of image"));

  ui_key ("ctrl+z");
  assert_edge ("y", "1×4×6×6");
  g_assert_cmpstr (get_field ("Shape of image"), ==, "1, 3, 8, 8");
  ui_click ("redo_button");
  assert_edge ("y", "4×4×6×6");
  ui_close (workspace);
}

static void
test_attributes (void)
{
  workspace = ui_open_text (CNN);
  select_node ("conv");
  g_assert_cmpstr (gtk_entry_get_placeholder_text (GTK_ENTRY (ui_find ("group"))), ==, "1");
  ui_fill ("strides", "2, 2");
  assert_edge ("c", "1×4×3×3");

  ui_click ("auto_pad");
  ui_click ("SAME_UPPER");
  assert_edge ("c", "1×4×4×4");
  ui_screenshot ("node");
  ui_click ("Unset auto_pad");
  assert_attribute ("conv", "auto_pad", NULL);
  ui_fill ("strides", "");
  assert_attribute ("conv", "strides", NULL);
  g_assert_cmpuint (ui_count_edits (), ==, 4);

  select_node ("cast");
  g_assert_nonnull (ui_lookup (NULL, "to *"));
  ui_click ("to");
  ui_click ("int8");
  assert_edge ("r", "int8 1×4×6×6");
  ui_close (workspace);
}

/* With this many nodes an edit is made on a worker. */
static void
test_large_model (void)
{
  g_autoptr (GString) text = g_string_new ("input x float32[2,3]; v0 = Transpose(x) name=first;");

  for (int i = 1; i <= 2500; i++)
    g_string_append_printf (text, "v%d = Neg(v%d);", i, i - 1);
  workspace = ui_open_text (g_string_append (text, "output v2500")->str);
  select_node ("first");
  ui_fill ("perm", "0, 1");
  assert_edge ("v2500", "2×3");
  ui_fill ("perm", "many");
  ui_wait_idle (workspace);
  g_assert_true (gtk_widget_has_css_class (ui_find ("perm"), "error"));
  g_assert_cmpuint (ui_count_edits (), ==, 1);
  ui_key ("Escape");
  ui_close (workspace);
}

static void
test_refusal (void)
{
  workspace = ui_open_text (CNN);
  select_node ("conv");
  ui_fill ("group", "many");
  g_assert_true (gtk_widget_has_css_class (ui_find ("group"), "error"));
  g_assert_true (ui_shows (ui_find ("inspector"), "“many”"));
  ui_screenshot ("refusal");

  ui_key ("Escape");
  g_assert_cmpstr (get_field ("group"), ==, "");
  g_assert_false (ui_shows (ui_find ("inspector"), "“many”"));
  g_assert_cmpuint (ui_count_edits (), ==, 0);
  ui_close (workspace);
}

static void
test_leaving_applies (void)
{
  workspace = ui_open_text (CNN);
  select_node ("conv");
  ui_click ("dilations");
  ui_type ("2,2");
  ui_click ("pads");
  assert_attribute ("conv", "dilations", "2,2");
  g_assert_true (has_focus ("pads"));

  ui_type ("1,1,1,1");
  select_node ("cast");
  assert_attribute ("conv", "pads", "1,1,1,1");
  g_assert_cmpuint (ui_count_edits (), ==, 2);
  ui_close (workspace);
}

static void
test_ports (void)
{
  workspace = ui_open_text (CNN);
  select_node ("conv");
  g_assert_nonnull (ui_lookup (NULL, "w, float32[4, 3, 3, 3]"));
  g_assert_cmpstr (gtk_actionable_get_action_name (GTK_ACTIONABLE (ui_find ("Edit W"))), ==,
                   "win.edit-constant");

  g_autoptr (GVariant) url = g_variant_ref (
      gtk_actionable_get_action_target_value (GTK_ACTIONABLE (ui_find ("Operator Documentation"))));

  g_assert_nonnull (strstr (g_variant_get_string (url, NULL), "onnx__Conv"));
  ui_fill ("B", "b");
  g_assert_true (graft_node_get_input (test_node (ui_model (), "conv"), 2) == test_value (ui_model (), "b"));

  ui_click ("image, float32[1, 3, 8, 8]");
  g_assert_true (graft_document_get_selected_value (ui_document ()) == test_value (ui_model (), "image"));
  ui_fill ("Name", "pixels");
  ui_click ("Type");
  ui_click ("uint8");
  assert_edge ("pixels", "uint8 1×3×8×8");
  ui_screenshot ("value");
  ui_close (workspace);
}

static void
test_model_page (void)
{
  workspace = ui_open_text (CNN);
  /* 4×3×3×3 weights and 4 biases; each of the 4×6×6 results takes 27 products. */
  ui_find ("112");
  g_assert_nonnull (ui_lookup (NULL, "3,888"));

  ui_click ("Move offset Up");
  g_assert_cmpstr (graft_graph_get_entry (ui_model ()->graph, GRAFT_ROLE_INPUT, 0)->value->name, ==,
                   "offset");

  ui_fill ("Producer", "my tool");
  g_assert_cmpstr (ui_model ()->producer_name, ==, "my tool");

  GtkAdjustment *scroll = gtk_scrolled_window_get_vadjustment (
      GTK_SCROLLED_WINDOW (gtk_widget_get_ancestor (ui_find ("Producer"), GTK_TYPE_SCROLLED_WINDOW)));

  ui_click ("New metadata");

  double scrolled = gtk_adjustment_get_value (scroll);

  ui_type ("labels = cat, dog");
  ui_key ("Return");
  g_assert_cmpstr (g_array_index (ui_model ()->metadata, GraftProperty, 0).value, ==, "cat, dog");
  g_assert_cmpstr (get_field ("New metadata"), ==, "");
  g_assert_cmpfloat (scrolled, >, 0);
  g_assert_cmpfloat (gtk_adjustment_get_value (scroll), ==, scrolled);
  ui_click ("Remove labels");
  g_assert_cmpuint (ui_model ()->metadata->len, ==, 0);
  ui_close (workspace);
}

static void
test_undefined_input (void)
{
  workspace = ui_open_text ("input x float32[2]; a = Relu(x); y = Neg(b); output y float32[2]");
  select_node ("y");
  g_assert_true (ui_shows (ui_find ("inspector"), "Nothing defines “b”"));
  ui_fill ("X", "a");
  assert_edge ("y", "2");
  g_assert_false (ui_shows (ui_find ("inspector"), "Nothing defines"));
  ui_close (workspace);
}

static void
test_several_nodes (void)
{
  workspace = ui_open_text (CNN);
  select_node ("conv");
  graft_document_toggle_node (ui_document (), test_node (ui_model (), "cast")->id);
  ui_find ("2 nodes");
  g_assert_nonnull (ui_lookup (NULL, "108"));
  g_assert_nonnull (ui_lookup (NULL, "r, float32[1, 4, 6, 6]"));
  g_assert_null (ui_lookup (NULL, "c, float32[1, 4, 6, 6]"));
  ui_close (workspace);
}

static void
test_long_lists (void)
{
  g_autoptr (GString) text = g_string_new ("input x float32[1]; input last float32[2]; y = Concat(");

  for (int i = 0; i < 30; i++)
    g_string_append (text, "x, ");
  workspace = ui_open_text (g_string_append (text, "last) axis=0; output y float32[32]")->str);
  select_node ("y");
  g_assert_null (ui_lookup (NULL, "inputs 30"));
  ui_click ("Show 19 More");
  ui_find ("inputs 30");
  ui_close (workspace);
}

static void
test_awkward_names (void)
{
  workspace = ui_open_text (CNN);

  g_autofree char *markup = graft_line_rename (test_value (ui_model (), "image"), "<b>图 & _像");
  g_autofree char *invalid = graft_line_rename_node (test_node (ui_model (), "conv"), "a\xff<i>");

  ui_apply (workspace, markup);
  ui_apply (workspace, invalid);
  ui_click ("<b>图 & _像, float32");
  ui_click ("Conv, a�<i>");
  g_assert_cmpstr (get_field ("Name"), ==, "a�<i>");

  /* Passing through the field must not save its stand-in character. */
  ui_click ("Name");
  ui_key ("Return Tab");
  g_assert_cmpuint (ui_count_edits (), ==, 2);
  ui_close (workspace);
}

static void
test_refusal_outlives_its_row (void)
{
  graphene_rect_t box;

  workspace = ui_open_text (CNN);
  select_node ("conv");
  ui_click ("group");
  ui_type ("many");

  GraftCanvas *canvas = graft_workspace_get_canvas (workspace);

  g_assert_true (graft_canvas_locate_node (canvas, test_node (ui_model (), "cast")->id, &box));
  ui_click_at (GTK_WIDGET (canvas), box.origin.x + box.size.width / 2, box.origin.y + 8, 1);
  ui_find ("to *");
  g_assert_true (ui_shows (NULL, "“many”"));
  g_assert_cmpuint (ui_count_edits (), ==, 0);
  ui_close (workspace);
}

static void
test_hiding_applies (void)
{
  workspace = ui_open_text (CNN);
  select_node ("conv");
  ui_click ("dilations");
  ui_type ("2,2");
  ui_key ("ctrl+F9");
  assert_attribute ("conv", "dilations", "2,2");
  ui_key ("ctrl+F9");
  ui_close (workspace);
}

static void
test_awkward_attributes (void)
{
  workspace = ui_open_text ("opset acme 1; input x float32[2]; y = acme:Magic(x); output y");
  select_node ("y");
  ui_fill ("New attribute", "--level=1");
  ui_fill ("New attribute", "a\\,b=2");
  ui_fill ("New attribute", "a,b=3");
  ui_click ("Unset --level");
  assert_attribute ("y", "--level", NULL);
  ui_fill ("a\\,b", "");
  assert_attribute ("y", "a\\,b", NULL);
  assert_attribute ("y", "a,b", "3");
  ui_close (workspace);
}

static void
test_default_element_type (void)
{
  workspace = ui_open_text ("y = RandomNormal() shape=[2]; output y");
  select_node ("y");
  g_assert_true (ui_shows (ui_find ("dtype"), "float32"));
  ui_close (workspace);
}

static void
note_edit (gboolean *edited)
{
  *edited = TRUE;
}

static void
test_closing_applies_nothing (void)
{
  gboolean edited = FALSE;

  workspace = ui_open_text (CNN);
  g_signal_connect_swapped (ui_document (), "model-changed", G_CALLBACK (note_edit), &edited);
  ui_click ("Producer");
  ui_type ("half");
  ui_close (workspace);
  g_assert_false (edited);
}

static void
test_warnings_are_shown (void)
{
  workspace = ui_open_text ("input x float32[2]; input n int64[]; y = Loop(n, '', x) body={ input i int64[];"
                            "input c bool[]; input a float32[2]; b = Neg(a); output c; output b }; output y");
  ui_fill ("Shape of x", "batch 3 224");
  g_assert_true (ui_shows (NULL, "was read as a single size"));

  graft_document_select_value (ui_document (), test_value (ui_model (), "i")->id);
  ui_click ("Remove Input");
  UI_WAIT_UNTIL (ui_shows (NULL, "changed position"));
  ui_screenshot ("warning");
  ui_close (workspace);
}

static void
test_open_list_is_taken_away (void)
{
  workspace = ui_open_text (CNN);
  select_node ("cast");
  ui_click ("to");
  UI_WAIT_UNTIL (graft_find_open_popover (GTK_WIDGET (workspace)) != NULL);
  select_node ("conv");
  ui_fill ("strides", "2,2");
  assert_attribute ("conv", "strides", "2,2");
  ui_close (workspace);
}

/* Some of ONNX Runtime's own operators are too little documented for that. */
static void
test_every_attribute_is_explained (void)
{
  g_autoptr (GPtrArray) domains = graft_schema_list_domains ();
  g_autoptr (GString) missing = g_string_new (NULL);

  for (guint d = 0; d < domains->len; d++)
    for (int opset = 1; !g_str_equal (domains->pdata[d], "com.microsoft")
                        && opset <= graft_schema_newest_opset (domains->pdata[d]);
         opset++)
      {
        g_autoptr (GPtrArray) schemas = graft_schema_list (domains->pdata[d], opset);

        for (guint i = 0; i < schemas->len; i++)
          {
            const GraftSchema *schema = schemas->pdata[i];

            for (guint j = 0; schema->since == opset && j < schema->n_attrs; j++)
              if (graft_explain_attribute (schema->name, schema->attrs[j].name) == NULL)
                g_string_append_printf (missing, "%s.%s ", schema->name, schema->attrs[j].name);
          }
      }
  g_assert_cmpstr (missing->str, ==, "");
}

static void
test_source_and_work (void)
{
  static const GraftProperty metadata[] = {
    { "namespace", ": app.Net/stem: torch.nn.modules.conv.Conv2d/conv2d: aten.conv2d.default" },
    { "pkg.torch.onnx.stack_trace", "File \"/src/net.py\", line 12, in forward\n    y = self.stem(x)\n"
                                    "  File \"/lib/torch/nn/modules/conv.py\", line 548, in forward\n    "
                                    "return self._conv_forward(input)" },
  };
  g_autoptr (GraftModel) model =
      test_model ("input x float32[batch,3,height,width]; init w float32[64,3,7,7]=random\n"
                  "y = Conv(x, w) strides=[2,2] pads=[3,3,3,3]; output y");

  model->graph->first_node->metadata = metadata;
  model->graph->first_node->n_metadata = G_N_ELEMENTS (metadata);
  workspace = graft_application_open_model (GRAFT_APPLICATION (g_application_get_default ()), model);
  ui_wait_idle (workspace);
  ui_find ("118 M at 224×224, batch\u00a0=\u00a01");
  select_node ("y");
  ui_find ("net.py:12");
  ui_find ("y = self.stem(x)");
  ui_find ("Conv2d");
  ui_find ("How far the window moves along each axis.");
  ui_find ("float32[batch, 64, ⌈H/2⌉, ⌈W/2⌉]");
  g_assert_false (ui_shows (NULL, "aten.conv2d"));
  ui_click ("Show 2 Entries");
  UI_WAIT_UNTIL (ui_shows (NULL, "aten.conv2d"));
  ui_close (workspace);
}

int
main (int argc, char **argv)
{
  ui_init (&argc, &argv);
  g_test_add_func ("/inspector/shape", test_shape);
  g_test_add_func ("/inspector/attributes", test_attributes);
  g_test_add_func ("/inspector/large-model", test_large_model);
  g_test_add_func ("/inspector/refusal", test_refusal);
  g_test_add_func ("/inspector/leaving-applies", test_leaving_applies);
  g_test_add_func ("/inspector/ports", test_ports);
  g_test_add_func ("/inspector/model-page", test_model_page);
  g_test_add_func ("/inspector/undefined-input", test_undefined_input);
  g_test_add_func ("/inspector/several-nodes", test_several_nodes);
  g_test_add_func ("/inspector/long-lists", test_long_lists);
  g_test_add_func ("/inspector/awkward-names", test_awkward_names);
  g_test_add_func ("/inspector/refusal-outlives-its-row", test_refusal_outlives_its_row);
  g_test_add_func ("/inspector/hiding-applies", test_hiding_applies);
  g_test_add_func ("/inspector/awkward-attributes", test_awkward_attributes);
  g_test_add_func ("/inspector/default-element-type", test_default_element_type);
  g_test_add_func ("/inspector/closing-applies-nothing", test_closing_applies_nothing);
  g_test_add_func ("/inspector/warnings-are-shown", test_warnings_are_shown);
  g_test_add_func ("/inspector/open-list-is-taken-away", test_open_list_is_taken_away);
  g_test_add_func ("/inspector/every-attribute-is-explained", test_every_attribute_is_explained);
  g_test_add_func ("/inspector/source-and-work", test_source_and_work);
  return ui_run ();
}
