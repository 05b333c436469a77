/* What the fuzzers do with their input. A fault shows as an abort, or to a sanitizer. */
#pragma once

#include "infer/infer.h"

/** Reads a model and its weights, and checks that writing it is stable. */
void fuzz_model (GBytes *input);
/** Reads the input as a .npy, a .npz, a .safetensors and each kind of .pb file. */
void fuzz_tensors (GBytes *input);
/** Reads the input as a target file. */
void fuzz_target (GBytes *input);
/** Applies the input as a recipe to a small model, and checks that the result can be saved and read. */
void fuzz_recipe (GBytes *input);
/** Opens a model, infers, checks, lays out and runs it, and holds the run to the inferred shapes. */
void fuzz_pipeline (GBytes *input);
/** Applies each transform to a model, and checks that none breaks a sound one. */
void fuzz_transforms (GBytes *input);

/** Does what opening a model in the window does. Returns: (transfer full) */
GraftShapes *fuzz_show (const GraftModel *model);
