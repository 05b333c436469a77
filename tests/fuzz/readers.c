#include "inputs/safetensors.h"
#include "model/io.h"
#include "target/target.h"
#include "targets.h"
#include "tensor/numpy/npy.h"

#include <sys/mman.h>
#include <unistd.h>

#define MOST_SPARSE_ELEMENTS 100000

static void
load_weight (const GraftWeight *weight)
{
  GraftDim count = graft_info_count (graft_weight_get_info (weight));
  g_autoptr (GraftTensor) tensor = NULL;

  if (graft_weight_is_sparse (weight) && count.value > MOST_SPARSE_ELEMENTS)
    return;
  tensor = graft_weight_load (weight, NULL);
  g_assert (tensor == NULL || graft_weight_check (weight, NULL));
}

static void
load_weights (const GraftGraph *graph)
{
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
    load_weight (graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i)->weight);
  GRAFT_FOR_EACH_NODE (node, graph)
    for (guint i = 0; i < node->n_attrs; i++)
      for (guint k = 0; graft_attr_has_weights (&node->attrs[i]) && k < node->attrs[i].count; k++)
        load_weight (node->attrs[i].weights[k]);
}

static GBytes *
write_copy (const GraftModel *model)
{
  g_autoptr (GraftModel) copy = graft_model_copy (model);
  g_autoptr (GError) error = NULL;
  GBytes *bytes = graft_model_serialize (copy, &error);

  g_assert_no_error (error);
  return bytes;
}

void
fuzz_model (GBytes *input)
{
  g_autoptr (GraftModel) model = graft_model_load_bytes (input, NULL);
  g_autoptr (GraftModel) reread = NULL;
  g_autoptr (GPtrArray) graphs = NULL;
  g_autoptr (GBytes) first = NULL;
  g_autoptr (GBytes) second = NULL;
  g_autoptr (GError) error = NULL;

  if (model == NULL)
    return;
  graphs = graft_model_list_graphs (model);
  for (guint i = 0; i < graphs->len; i++)
    load_weights (graphs->pdata[i]);
  first = write_copy (model);
  reread = graft_model_load_bytes (first, &error);
  g_assert_no_error (error);
  second = write_copy (reread);
  g_assert (g_bytes_equal (first, second));
}

void
fuzz_tensors (GBytes *input)
{
  int fd = memfd_create ("input", 0);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autoptr (GraftTensor) array = NULL;
  g_autoptr (GHashTable) archive = NULL, named = NULL;

  g_assert_no_errno (write (fd, g_bytes_get_data (input, NULL), g_bytes_get_size (input)));
  array = graft_npy_read (path, NULL);
  archive = graft_npz_read (path, NULL);
  named = graft_safetensors_read (path, NULL);
  g_assert (named == NULL || g_bytes_get_size (input) > 8);
  g_assert (array == NULL || array->data != NULL);
  g_assert (archive == NULL || g_bytes_get_size (input) > 0);
  for (GraftKind kind = GRAFT_KIND_TENSOR; kind <= GRAFT_KIND_MAP; kind++)
    {
      g_autoptr (GraftInfo) value = graft_pb_read (path, kind, NULL, NULL);

      g_assert (value == NULL || graft_info_has_data (value));
    }
  close (fd);
}

void
fuzz_target (GBytes *input)
{
  gsize size;
  const char *text = g_bytes_get_data (input, &size);
  int fd = memfd_create ("input", 0);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autoptr (GraftTarget) target = NULL;
  g_autoptr (GError) error = NULL;

  /* A target can start from another file, and none elsewhere is the fuzzer's business. */
  if (size > 0 && memchr (text, '/', size) == NULL)
    {
      g_assert_no_errno (write (fd, text, size));
      target = graft_target_load (path, &error);
      g_assert ((target == NULL) == (error != NULL));
    }
  close (fd);
}
