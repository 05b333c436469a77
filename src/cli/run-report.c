#include "cli/run-report.h"

#include "cli/command.h"
#include "cli/run/findings.h"
#include "run/describe.h"
#include "tensor/stats.h"

#define MAX_PROFILED_NODES 20

static int
compare_times (gconstpointer a, gconstpointer b, gpointer run)
{
  double first = graft_run_get_node_time (run, (*(GraftNode *const *) a)->id);
  double second = graft_run_get_node_time (run, (*(GraftNode *const *) b)->id);

  return (first < second) - (first > second);
}

static GPtrArray *
list_slowest_first (const GraftRunReport *report)
{
  GPtrArray *nodes = g_ptr_array_new ();

  GRAFT_FOR_EACH_NODE (node, report->model->graph)
    if (graft_run_get_node_time (report->run, node->id) >= 0)
      g_ptr_array_add (nodes, node);
  g_ptr_array_sort_with_data (nodes, compare_times, (gpointer) report->run);
  return nodes;
}

/* Text */

static void
print_value (const GraftValue *value, const GraftInfo *data)
{
  g_autofree char *text = data != NULL ? graft_describe_data (data) : g_strdup (_ ("not computed"));
  GraftStats stats = { 0 };

  if (data != NULL && data->tensor != NULL)
    stats = graft_tensor_get_stats (data->tensor);
  graft_cli_print ("%s: %s", value->name, text);
  if (stats.n_finite > 1)
    graft_cli_print (_ ("; mean %.5g, deviation %.5g"), stats.mean, stats.deviation);
  if (stats.n_nan + stats.n_inf > 0)
    graft_cli_print (_ ("; %.0f NaN, %.0f infinite"), (double) stats.n_nan, (double) stats.n_inf);
  graft_cli_print ("\n");
}

static void
print_profile (const GraftRunReport *report)
{
  g_autoptr (GPtrArray) nodes = list_slowest_first (report);

  graft_cli_print ("\n%s\n", _ ("Slowest nodes:"));
  for (guint i = 0; i < MIN (nodes->len, MAX_PROFILED_NODES); i++)
    {
      const GraftNode *node = nodes->pdata[i];

      graft_cli_print ("%10.3f ms  %-20s %s\n", graft_run_get_node_time (report->run, node->id),
                       node->op_type, graft_node_get_label (node));
    }
}

static void
print_times (const GArray *times)
{
  double first = g_array_index (times, double, 0), fastest = first;

  for (guint i = 1; i < times->len; i++)
    fastest = MIN (fastest, g_array_index (times, double, i));
  if (times->len == 1)
    graft_cli_print (_ ("Ran in %.1f ms.\n"), first);
  else
    graft_cli_print (_ ("The first run took %.1f ms, and the fastest of %u took %.1f ms.\n"), first,
                     times->len, fastest);
}

void
graft_run_report_print (const GraftRunReport *report)
{
  for (guint i = 0; i < report->values->len; i++)
    print_value (report->values->pdata[i], report->data->pdata[i]);
  print_times (report->times);
  if (report->profile)
    print_profile (report);
  graft_print_non_finite (graft_non_finite_finder_get (report->watch->finder), report->model);
  graft_print_quantizer_faults (report->watch->quantizer_faults, report->model);
  if (report->comparison != NULL)
    {
      g_autofree char *verdict = graft_comparison_to_string (report->comparison);

      graft_cli_print ("%s\n", verdict);
    }
  graft_print_tryout (report->tryout, report->model);
}

/* JSON */

static void
add_tensor (JsonBuilder *json, const GraftTensor *tensor)
{
  GraftStats stats = graft_tensor_get_stats (tensor);

  graft_json_add_string (json, "dtype", graft_dtype_name (tensor->dtype));
  graft_json_add_member (json, "shape");
  json_builder_begin_array (json);
  for (int axis = 0; axis < tensor->rank; axis++)
    json_builder_add_int_value (json, tensor->shape[axis]);
  json_builder_end_array (json);
  graft_json_add_double (json, "min", stats.min);
  graft_json_add_double (json, "max", stats.max);
  graft_json_add_double (json, "mean", stats.mean);
  graft_json_add_double (json, "std", stats.deviation);
  graft_json_add_int (json, "zeros", stats.n_zeros);
  graft_json_add_int (json, "nan", stats.n_nan);
  graft_json_add_int (json, "inf", stats.n_inf);
}

static void
add_data (JsonBuilder *json, const GraftInfo *data)
{
  json_builder_begin_object (json);
  if (data->tensor != NULL)
    add_tensor (json, data->tensor);
  else
    {
      g_autofree char *type = graft_info_to_string (data);

      graft_json_add_string (json, "type", type);
      graft_json_add_member (json, "items");
      json_builder_begin_array (json);
      for (guint i = 0; i < data->items->len; i++)
        add_data (json, data->items->pdata[i]);
      json_builder_end_array (json);
    }
  json_builder_end_object (json);
}

static void
add_values (JsonBuilder *json, const GraftRunReport *report)
{
  graft_json_add_member (json, "values");
  json_builder_begin_object (json);
  for (guint i = 0; i < report->values->len; i++)
    {
      const GraftValue *value = report->values->pdata[i];
      const GraftInfo *data = report->data->pdata[i];

      if (data == NULL)
        continue;
      graft_json_add_member (json, value->name);
      add_data (json, data);
    }
  json_builder_end_object (json);
}

static void
add_faults (JsonBuilder *json, const GraftRunReport *report)
{
  const GArray *faults = graft_run_get_faults (report->run);

  graft_json_add_member (json, "faults");
  json_builder_begin_array (json);
  for (guint i = 0; i < faults->len; i++)
    {
      const GraftRunFault *fault = &g_array_index (faults, GraftRunFault, i);

      json_builder_begin_object (json);
      graft_json_add_node (json, report->model, fault->node);
      if (fault->culprit != fault->node)
        graft_json_add_string (json, "inner_node",
                               graft_node_get_label (graft_model_get_node (report->model, fault->culprit)));
      graft_json_add_string (json, "message", fault->error->message);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
}

static void
add_profile (JsonBuilder *json, const GraftRunReport *report)
{
  g_autoptr (GPtrArray) nodes = list_slowest_first (report);

  graft_json_add_member (json, "profile");
  json_builder_begin_array (json);
  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftNode *node = nodes->pdata[i];

      json_builder_begin_object (json);
      graft_json_add_node (json, report->model, node->id);
      graft_json_add_string (json, "op", node->op_type);
      graft_json_add_double (json, "ms", graft_run_get_node_time (report->run, node->id));
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
}

void
graft_run_report_print_json (const GraftRunReport *report)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();

  json_builder_begin_object (json);
  add_values (json, report);
  add_faults (json, report);
  graft_json_add_member (json, "run_ms");
  json_builder_begin_array (json);
  for (guint i = 0; i < report->times->len; i++)
    json_builder_add_double_value (json, g_array_index (report->times, double, i));
  json_builder_end_array (json);
  if (report->comparison != NULL)
    graft_json_add_comparison (json, report->comparison, TRUE);
  graft_json_add_tryout (json, report->tryout, report->model);
  graft_json_add_non_finite (json, graft_non_finite_finder_get (report->watch->finder), report->model);
  graft_json_add_quantizer_faults (json, report->watch->quantizer_faults, report->model);
  if (report->profile)
    add_profile (json, report);
  json_builder_end_object (json);
  graft_json_print (json);
}
