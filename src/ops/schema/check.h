/* Faults against a schema that runtimes overlook. */
#pragma once

#include "ops/schema/schema.h"

/** Whether @node breaks its schema only by values of attributes that ONNX Runtime takes all the same. */
gboolean graft_schema_tolerates_node (const GraftNode *node);
