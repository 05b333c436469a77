#pragma once

#include "model/io.h"
#include "support/model-text.h"
#include "window/harness.h"

#define TWO_NODES "input x float32[1,4]; a = Relu(x); y = Neg(a); output y float32[1,4]"

void add_opening_tests (void);
void add_saving_tests (void);
void add_reloading_tests (void);
void add_document_tests (void);
void add_image_input_tests (void);

/** Returns: (transfer full): the path of a new file in the scratch folder */
char *write_model (const char *name, const char *text);
/** Opens @path and renames its output `y` to `scores`. */
GraftWorkspace *open_and_edit (const char *path);
void assert_saved_output (const char *path, const char *name);
