/* Turns an input that is always the same, such as a sample rate, into a constant. */
#pragma once

#include "app/shell/workspace.h"

/** @value: (nullable) */
gboolean graft_can_make_constant (const GraftValue *value);
/** Asks for the data of the selected input. For a GActionEntry, with the workspace as its data. */
void graft_make_constant_action (GSimpleAction *action, GVariant *parameter, gpointer workspace);
