/* Steps that the tests of running and comparing share. */
#pragma once

#include "window/harness.h"

/** Waits until the panel under the canvas shows @text. */
void wait_for_text (const char *text);
void press (GraftWorkspace *workspace, const char *keys);
void select_value (GraftWorkspace *workspace, const char *name);
void assert_selected_node (const char *name);
/** Gives the only input those numbers, and runs. */
void fill_input (GraftWorkspace *workspace, const char *numbers);
/** Returns: (transfer full): the path of an image that is red on the left and green on the right */
char *write_image (void);
