/* The equation of an Einsum node, matched with its inputs. */
#pragma once

#include "ops/op.h"

/* Labels number the letters in ASCII order, and then the axes of an ellipsis. A set of them is a guint64. */
#define GRAFT_N_LABELS 64

typedef struct
{
  int rank; /* -1 if unknown */
  guint8 labels[GRAFT_MAX_RANK];
} GraftTerm;

typedef struct
{
  GraftTerm *inputs; /* owned */
  GraftTerm output;
  GraftDim sizes[GRAFT_N_LABELS];
} GraftEquation;

/** @equation: must start out zeroed */
gboolean graft_equation_read (GraftOpContext *ctx, GraftEquation *equation);
/** The same outside a rule. @ranks: one for each input. Returns: %FALSE if the equation does not fit them */
gboolean graft_equation_read_node (const GraftNode *node, const int *ranks, GraftEquation *equation);
void graft_equation_clear (GraftEquation *equation);

guint64 graft_term_get_labels (const GraftTerm *term);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftEquation, graft_equation_clear)
