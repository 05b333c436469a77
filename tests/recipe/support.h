/* What the tests of edits and recipes share. */
#pragma once

#include "recipe/history.h"
#include "support/cases.h"
#include "support/model-text.h"

/** Returns: (transfer full): the model of @text, as it is after being written and read again */
GraftModel *load_text (const char *text);
/** Returns: (transfer full): a history that starts from it */
GraftHistory *history_from_text (const char *text);
/** Applies @recipe, which must succeed, as one step. */
void commit_text (GraftHistory *history, const char *recipe);

/** Returns: (transfer full): every graph on one line, such as `in x:float32[2]; y=Relu(x); out y:float32[2]`
 */
char *dump_model (const GraftModel *model);
void assert_same_bytes (const GraftModel *a, const GraftModel *b);
/** Asserts that @model's file binds every name as @model itself does. */
void assert_survives_saving (const GraftModel *model);
