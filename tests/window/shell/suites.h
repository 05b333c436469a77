#pragma once

#include "model/io.h"
#include "support/model-text.h"
#include "window/harness.h"

#define TWO_NODES "input x float32[1,4]; a = Relu(x); y = Neg(a); output y float32[1,4]"

void add_opening_tests (void);
void add_saving_tests (void);
void add_document_tests (void);

/** Returns: (transfer full): the path of a new file in the scratch folder */
static inline char *
write_model (const char *name, const char *text)
{
  g_autoptr (GraftModel) model = test_model (text);
  g_autoptr (GBytes) bytes = graft_model_serialize (model, NULL);
  char *path = ui_path (name);

  g_assert_true (g_file_set_contents (path, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), NULL));
  return path;
}
