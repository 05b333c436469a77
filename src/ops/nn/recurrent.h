/* What other families borrow of the recurrent layers. */
#pragma once

#include "ops/op.h"

/* An LSTM that rounds its input, and its state at each step, to 8 bits before it multiplies them. */
extern const GraftOp graft_quantizing_lstm;
