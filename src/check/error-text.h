/* Finds the node that another program's error message is about. */
#pragma once

#include "model/model.h"

/**
 * Knows the messages of ONNX Runtime, TensorRT and ONNX's checker, and otherwise looks for any telling name.
 *
 * @value: (out) (optional): the value that is named, if no node is; else %NULL
 * Returns: (nullable): the node that is named, or that writes or first reads @value
 */
GraftNode *graft_find_node_in_error (const GraftModel *model, const char *text, GraftValue **value);
