/* Quantised values as the numbers that they stand for, and quantisers that ruin what they are given. */
#pragma once

#include "run/results.h"

typedef enum
{
  GRAFT_QUANTIZER_CLIPS,
  GRAFT_QUANTIZER_SWALLOWS,
} GraftQuantizerFaultKind;

typedef struct
{
  GraftQuantizerFaultKind kind;
  GraftId node;
  GraftId value; /* its input, or one of the tensors that were joined to make that */
  gboolean is_part;
  double sqnr_db;
  double min, max;          /* of @value */
  double least, most, step; /* of what the quantiser can hold */
} GraftQuantizerFault;

/** Whether @node turns floats into quantised numbers, or those back. */
gboolean graft_node_quantizes (const GraftNode *node);
gboolean graft_node_dequantizes (const GraftNode *node);
/** Whether @node is any other that computes with quantised numbers. */
gboolean graft_node_is_integer_layer (const GraftNode *node);
/** Whether @node is any of these, or a float node beside a quantiser. */
gboolean graft_node_is_quantized (const GraftNode *node);
gboolean graft_model_is_quantized (const GraftModel *model);

/** Returns: (transfer full) (nullable): @data as floats, if @value's readers take it to be quantised */
GraftInfo *graft_value_dequantize (const GraftValue *value, const GraftInfo *data);
/** The reverse, into integers of @dtype. Returns: (transfer full) (nullable) */
GraftInfo *graft_value_quantize (const GraftValue *value, const GraftInfo *floats, GraftDType dtype);

/** Quantisers stand in for a Relu or a Relu6 that was taken out. Gives its bounds, which may be infinite. */
void graft_quantizer_get_activation (const GraftNode *quantizer, double *least, double *most);
/** Returns: the signal-to-noise ratio that @quantizer leaves of @input, in dB; NaN if unknown */
double graft_quantizer_measure (const GraftNode *quantizer, const GraftInfo *input);

/** Adds to @faults, once each, the quantisers that ruin @data. */
void graft_quantizers_examine (const GraftValue *value, const GraftInfo *data, GArray *faults);
/** The same for every value of a run, with the worst first. */
gboolean graft_quantizers_examine_results (const GraftResults *results, gsize budget, GArray *faults,
                                           const GraftJob *job, GError **error);
void graft_quantizer_faults_sort (GArray *faults);

/** Returns: (transfer full): a sentence */
char *graft_quantizer_fault_to_string (const GraftQuantizerFault *fault, const GraftModel *model);
