/* The signature of every operator in every opset, from data/schemas. All of it lives for ever. */
#pragma once

#include "model/model.h"

typedef enum
{
  GRAFT_PARAM_SINGLE,
  GRAFT_PARAM_OPTIONAL,
  GRAFT_PARAM_VARIADIC,
} GraftParamOption;

typedef struct
{
  const char *name;
  GraftParamOption option;
  const char *type_name; /* parameters with the same one must agree, if @homogeneous */
  gboolean homogeneous;
  guint32 tensor_dtypes; /* a bit for each GraftDType allowed as a plain tensor */
  gboolean takes_containers;
} GraftParamSchema;

typedef struct
{
  const char *name;
  GraftAttrType type;
  gboolean required;
  const char *default_text;   /* nullable: as it would be typed */
  const char *const *choices; /* nullable, %NULL-terminated */
} GraftAttrSchema;

/* Decides a node's colour. */
typedef enum
{
  GRAFT_CATEGORY_OTHER,
  GRAFT_CATEGORY_LAYER,
  GRAFT_CATEGORY_ACTIVATION,
  GRAFT_CATEGORY_POOL,
  GRAFT_CATEGORY_NORMALIZATION,
  GRAFT_CATEGORY_ATTENTION,
  GRAFT_CATEGORY_MATH,
  GRAFT_CATEGORY_REDUCTION,
  GRAFT_CATEGORY_SHAPE,
  GRAFT_CATEGORY_DATA,
  GRAFT_CATEGORY_QUANTIZATION,
  GRAFT_CATEGORY_CONTROL,
  GRAFT_CATEGORY_CONSTANT,
  GRAFT_N_CATEGORIES
} GraftCategory;

typedef struct
{
  const char *domain;
  const char *name;
  int since; /* the opset that introduced this form */
  gboolean deprecated;
  gboolean extension;  /* a form that ONNX Runtime adds to ONNX's own domain */
  gboolean open_attrs; /* it takes attributes that are not listed */
  GraftCategory category;
  guint min_inputs, max_inputs, min_outputs, max_outputs;
  guint n_inputs, n_outputs, n_attrs;
  const GraftParamSchema *inputs;
  const GraftParamSchema *outputs;
  const GraftAttrSchema *attrs;
} GraftSchema;

/** Returns: (nullable): the form that holds at @opset; G_MAXINT gives the newest */
const GraftSchema *graft_schema_find (const char *domain, const char *op_type, int opset);
/** Returns: (nullable): the form that holds in @node's graph */
const GraftSchema *graft_schema_for_node (const GraftNode *node);
/** Returns: the first opset that has the operator, in its standard form if it has one; or 0 */
int graft_schema_first_opset (const char *domain, const char *op_type);
/** Returns: the newest opset known of @domain, or 0 for a custom domain */
int graft_schema_newest_opset (const char *domain);
/** Returns: (transfer container): the schemas of @domain at @opset, by name */
GPtrArray *graft_schema_list (const char *domain, int opset);
/** Returns: (transfer container): the names of the known domains, ONNX's own ("") first */
GPtrArray *graft_schema_list_domains (void);

/** Each returns %NULL if there is none; a variadic parameter covers every later index. */
const GraftParamSchema *graft_schema_get_input (const GraftSchema *schema, guint index);
const GraftParamSchema *graft_schema_get_output (const GraftSchema *schema, guint index);
const GraftAttrSchema *graft_schema_find_attr (const GraftSchema *schema, const char *name);
/** Returns: (transfer full) (nullable): the address of the operator's documentation */
char *graft_schema_dup_url (const GraftSchema *schema);

/** Checks the number of inputs and outputs and the attributes, which are @node's with references resolved. */
gboolean graft_schema_check_node (const GraftSchema *schema, const GraftNode *node, guint n_attrs,
                                  const GraftAttr *attrs, GError **error);
/**
 * Checks the types of @node's inputs as far as they are known.
 *
 * @culprit: (out): the index of the input most likely at fault
 */
gboolean graft_schema_check_types (const GraftSchema *schema, const GraftNode *node, GraftInfo *const *inputs,
                                   int *culprit, GError **error);
