/* The tensors that a model stores, wherever it holds them. */
#pragma once

#include "check/checker.h"

/* A weight, with the initializer or the node's attribute that holds it. */
typedef struct
{
  GraftWeight *weight;
  const GraftValue *value; /* nullable */
  const GraftNode *node;   /* nullable */
} GraftStored;

/** Returns: (transfer full): a GraftStored for each weight of @graphs */
GArray *graft_stored_list (const GPtrArray *graphs);

/** Adds a finding at the tensor's node or first reader, naming the tensor. @advice: (nullable) */
GraftFinding *graft_stored_report (GraftChecker *self, GraftFindingCode code, const GraftStored *stored,
                                   const char *advice, const char *message);
/** The same with the code and advice that suit @error. */
GraftFinding *graft_stored_report_unreadable (GraftChecker *self, const GraftStored *stored,
                                              const GError *error);
