/* The inspector's pages, and the rows that several of them have. */
#pragma once

#include "app/inspector/format.h"
#include "app/inspector/inspector.h"
#include "cost/cost.h"
#include "line/line.h"

typedef struct
{
  GraftForm *form;
  const GraftModel *model;
  const GraftShapes *shapes; /* with the preview sizes */
  const GraftShapes *model_shapes;
  GHashTable *initials; /* for sizes in short */
  GraftWorkspace *workspace;
  const GArray *guests; /* of GraftInspectorFunc */

  /* The page sets these. All are owned, and the last two nullable. */
  char *title;
  char *subtitle;
  char *documentation_url;
} GraftPage;

void graft_page_describe_model (GraftPage *page);
/** A body or a function. */
void graft_page_describe_graph (GraftPage *page, const GraftGraph *graph);
void graft_page_describe_node (GraftPage *page, const GraftNode *node);
/** @group_name: (nullable) */
void graft_page_describe_nodes (GraftPage *page, const GraftId *ids, guint count, const char *group_name);
void graft_page_describe_value (GraftPage *page, const GraftValue *value);

/* Rows */

/** A link to @value with its type and small contents. @label: (nullable) */
GraftRow *graft_page_add_value (GraftPage *page, const char *label, const GraftValue *value);
GraftRow *graft_page_add_node (GraftPage *page, const char *label, const GraftNode *node);
/** Gives @row a button that applies @line. @line: (transfer full) */
void graft_page_set_edit_button (GraftRow *row, const char *icon, const char *tooltip, char *line);
/** Nothing if @text is empty. */
void graft_page_add_text_if_any (GraftPage *page, const char *label, const char *text);

/** The GraftLineFunc of a declared shape. */
char *graft_page_line_for_shape (const GraftModel *model, const GraftFieldTarget *target, const char *text,
                                 GError **error);
/** Each returns %NULL, with @error set, if an edit has removed what @target names. */
GraftNode *graft_target_get_node (const GraftFieldTarget *target, const GraftModel *model, GError **error);
GraftValue *graft_target_get_value (const GraftFieldTarget *target, const GraftModel *model, GError **error);

/** The module and line that @node comes from. Returns: whether its description is a stack trace */
gboolean graft_page_add_provenance (GraftPage *page, const GraftNode *node);

/* Sections */

/** Those of other features. One of @node and @value is %NULL. */
void graft_page_add_guests (GraftPage *page, const GraftNode *node, const GraftValue *value);
void graft_page_add_attributes (GraftPage *page, const GraftNode *node);
void graft_page_add_values (GraftPage *page, const char *section, const char *title, const GPtrArray *values);
void graft_page_add_cost (GraftPage *page, GraftCost cost);
/** @counts: of GraftOpCount, most frequent first */
void graft_page_add_operators (GraftPage *page, const GArray *counts);

/** Returns: the name of every element type, %NULL-terminated */
const char *const *graft_get_dtype_choices (void);
