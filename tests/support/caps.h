/* Caps on the memory, stack and processor time of a test that is given something built to be costly. */
#pragma once

#include <glib.h>

/**
 * Runs the current test again in a process of its own, and asserts that it passes.
 *
 * Returns: %TRUE in that process, which is to do the work
 */
gboolean test_enter_own_process (void);

/** From here on, the process dies if it passes a cap. */
void test_apply_caps (void);
