/* What a file that is no ONNX model seems to be. */
#pragma once

#include "base/file/input-file.h"

/** Sets a GRAFT_ERROR_FORMAT. @cause: (nullable): why decoding failed; %NULL if it gave no graph */
void graft_sniff_explain (const GraftInputFile *file, const GError *cause, GError **error);
