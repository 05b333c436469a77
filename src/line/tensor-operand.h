/* Tensors that a line writes where it could also name a value. */
#pragma once

#include "line/request.h"

/** Whether @word begins as a type does, with an element type and a bracket. */
gboolean graft_word_begins_with_type (const char *word);
/** Whether @word is a literal or a tensor's file, and no value that @graph can read. */
gboolean graft_word_is_tensor (const GraftGraph *graph, const char *word);
/** Returns: (transfer full): as graft_word_split_list(), but a literal keeps its own commas */
GStrv graft_word_split_inputs (const GraftGraph *graph, const char *list);

/**
 * Makes a constant of the tensor in *@word, named after @wish. A file's contents take its place in *@word.
 *
 * Returns: (nullable)
 */
GraftValue *graft_request_add_constant (GraftRequest *request, char **word, const char *wish, GError **error);
