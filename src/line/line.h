/* Writes recipe lines that address exactly the given node or value, whatever its name and graph.
 *
 * Every result is (transfer full), and has no newline. A "word" is in recipe syntax but not yet
 * quoted: sizes, types, numbers, lists and tensor literals go in as they were typed, while a name or
 * free text goes through graft_word_escape() first. */
#pragma once

#include "check/check.h"
#include "line/words.h"

/** `VERB WORD... [--in GRAPH]`. The words end with %NULL. @graph: (nullable): %NULL for the main one */
char *graft_line_for_graph (const char *verb, const GraftGraph *graph, ...) G_GNUC_NULL_TERMINATED;
/** `VERB NODE WORD...` in the node's graph, as in ("unset-attr", node, "axis", NULL). */
char *graft_line_for_node (const char *verb, const GraftNode *node, ...) G_GNUC_NULL_TERMINATED;
/** `VERB VALUE WORD...` in the value's graph, as in ("set-shape", value, "1x3x8x8", NULL). */
char *graft_line_for_value (const char *verb, const GraftValue *value, ...) G_GNUC_NULL_TERMINATED;
/** The general form. @words: %NULL-terminated */
char *graft_line_join (const char *verb, const GraftGraph *graph, const char *const *words);

/* These take names and texts as they are. */

char *graft_line_rename (const GraftValue *value, const char *name);
char *graft_line_rename_node (const GraftNode *node, const char *name);
/** @text: as from graft_attr_to_text() */
char *graft_line_set_attr (const GraftNode *node, const char *name, const char *text);
/** @value: (nullable): %NULL omits the input */
char *graft_line_set_input (const GraftNode *node, guint index, const GraftValue *value);
/** @field: doc, domain, graph-name, ir-version, model-version, producer-name or producer-version */
char *graft_line_set_model (const char *field, const char *text);
/** @text: (nullable): %NULL removes the key */
char *graft_line_set_metadata (const char *key, const char *text);
/** Moves a graph's input or output to @position, from 0, with whatever calls the graph following. */
char *graft_line_move (const GraftEntry *entry, guint position);
/** Fixes that one finding of @model. */
char *graft_line_fix (const GraftModel *model, const GraftFinding *finding);

/* Words */

char *graft_line_node_word (const GraftNode *node);
/** @value: (nullable): %NULL for an omitted input */
char *graft_line_value_word (const GraftValue *value);
/** What `--reader` takes. @input: -1 for every input of @node */
char *graft_line_reader_word (const GraftNode *node, int input);
/** `batch, 3, 224`; `[]` for a scalar, and nothing if the rank is unknown. */
char *graft_line_dims_word (const GraftInfo *type);
/** A literal that holds all of @tensor, bit for bit. */
char *graft_line_tensor_word (const GraftTensor *tensor);

/** Returns: (nullable): the value as `set-attr` reads it; %NULL for graphs, types and large tensors */
char *graft_attr_to_text (const GraftAttr *attr);
