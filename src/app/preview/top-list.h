/* The best classes among a vector of scores. */
#pragma once

#include "tensor/tensor.h"

#include <gtk/gtk.h>

/** @labels: (nullable). Returns: (transfer floating) */
GtkWidget *graft_top_list_new (const GraftTensor *scores, const GPtrArray *labels);
