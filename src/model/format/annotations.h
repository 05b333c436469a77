/* Quantisation annotations, which name a value and the tensors that hold its scale and the like. The names
 * are bound to ids when a file is read, so they follow a rename in any version of the model. */
#pragma once

#include "model/format/source.h"
#include "model/model.h"

/** Once the values of @graph have been read. */
void graft_annotations_read (GraftSource *source, const GraftGraph *graph);
/** Brings those of @message up to date with @graph, leaving out what it no longer has. */
void graft_annotations_write (GraftArena *arena, const GraftGraph *graph, Onnx__Graph *message);
