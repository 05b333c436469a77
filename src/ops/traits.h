/* What the rest of Graft may know of an operator without knowing its name. Each row states its own. */
#pragma once

#include <glib.h>

/* Which axes of the operands are one axis, whose positions the operator treats apart from each other. */
typedef enum
{
  GRAFT_AXES_UNSET, /* a test fails on a row that leaves it so */
  GRAFT_AXES_MIXED, /* none is promised */

  GRAFT_AXES_POINTWISE,        /* every axis of input 0; the other inputs are settings */
  GRAFT_AXES_BROADCAST,        /* every axis of all inputs, broadcast together */
  GRAFT_AXES_QUANTIZE,         /* pointwise, with a scale for the tensor, an axis or a block */
  GRAFT_AXES_DYNAMIC_QUANTIZE, /* pointwise, with a scale that comes from the whole tensor */
  GRAFT_AXES_LEADING,          /* the first axis of input 0, of the inputs that are per_sample, of outputs */
  GRAFT_AXES_PER_CHANNEL,      /* the first two; the other inputs lie along the second */
  GRAFT_AXES_ATTENTION,        /* as LEADING, where a mask may also broadcast to the scores */
  GRAFT_AXES_BUT_LAST,         /* all of input 0 but the last */
  GRAFT_AXES_BUT_LAST_TWO,
  GRAFT_AXES_ALONG_AXIS, /* all but the one in the attribute `axis` or the input of role AXES */
  GRAFT_AXES_SOFTMAX,
  GRAFT_AXES_LAYER_NORM, /* those before `axis` */
  GRAFT_AXES_REDUCE,
  GRAFT_AXES_MATMUL, /* of input 0 and the input of role WEIGHTS */
  GRAFT_AXES_GEMM,   /* the same, with the input of role BIAS */
  GRAFT_AXES_EINSUM,
  GRAFT_AXES_RECURRENT,
  GRAFT_AXES_UNPOOL,      /* the first, but the indices count through all samples */
  GRAFT_AXES_AFFINE_GRID, /* the first, which the input of sizes repeats */
  GRAFT_AXES_REGIONS,     /* rows of the result are boxes, each of which names its sample */
  GRAFT_AXES_SUPPRESSION, /* rows of the result name the boxes kept, of all samples */

  GRAFT_AXES_RESHAPE, /* the elements keep their order */
  GRAFT_AXES_TRANSPOSE,
  GRAFT_AXES_CONCAT, /* of the inputs that are not scales or zero points */
  GRAFT_AXES_SPLIT,
  GRAFT_AXES_SLICE,
  GRAFT_AXES_EXPAND,
  GRAFT_AXES_TILE,
  GRAFT_AXES_PAD,
  GRAFT_AXES_RESIZE,
  GRAFT_AXES_ONE_HOT,
  GRAFT_AXES_REVERSE_SEQUENCE,
  GRAFT_AXES_GATHER,
  GRAFT_AXES_GATHER_BLOCKS, /* the same from a quantised table, along `gather_axis` */
  GRAFT_AXES_GATHER_ND,
  GRAFT_AXES_INDEX_ELEMENTS,
  GRAFT_AXES_SCATTER_ND,
  GRAFT_AXES_FEATURES, /* picks along the last axis, with the same indices for every row */

  GRAFT_AXES_ITEMS, /* the inputs of role KEPT are sequences or their items */
  GRAFT_AXES_SPLIT_TO_SEQUENCE,
  GRAFT_AXES_CONCAT_FROM_SEQUENCE,

  GRAFT_AXES_SOURCE,  /* makes a tensor from settings alone */
  GRAFT_AXES_MEASURE, /* reads sizes, and no element */
  GRAFT_AXES_BODY,    /* its inner graphs decide */
  GRAFT_N_AXES_CLASSES
} GraftAxesClass;

/* What the numbers of an input mean. */
typedef enum
{
  GRAFT_INPUT_PLAIN, /* any numbers, to compute with */

  /* Its elements are only copied to the outputs, unless the node has a `reduction`. Inference carries
   * symbolic elements through by running the kernel on stand-ins. */
  GRAFT_INPUT_MOVED,
  GRAFT_INPUT_KEPT, /* its numbers come out again, or near enough: converted, clipped or chosen */

  GRAFT_INPUT_WEIGHTS, /* what a layer multiplies input 0 with; the first such is the main one */
  GRAFT_INPUT_BIAS,
  GRAFT_INPUT_POSITIVE, /* a divisor or a factor of size, or under a root or a logarithm */
  GRAFT_INPUT_SCALE,    /* of quantised numbers; positive too */
  GRAFT_INPUT_ZERO_POINT,
  GRAFT_INPUT_CACHE, /* state that an earlier run gave as an output */
  GRAFT_INPUT_MASK,
  GRAFT_INPUT_SETTING, /* a switch, a threshold or another number that is the same for all elements */

  /* Axis @axis of input @table bounds these four. */
  GRAFT_INPUT_INDEX,
  GRAFT_INPUT_POSITIONS, /* an index that counts tokens */
  GRAFT_INPUT_LENGTH,    /* of each sample's sequence */
  GRAFT_INPUT_PICKS,     /* how many to take */

  GRAFT_INPUT_COUNT,        /* of repeats, steps or classes */
  GRAFT_INPUT_SIZES,        /* of axes of the result */
  GRAFT_INPUT_TARGET_SHAPE, /* sizes that must hold as many elements as input 0 */
  GRAFT_INPUT_PARTS,        /* sizes that must add up to an axis of input 0 */
  GRAFT_INPUT_AXES,
  GRAFT_INPUT_OFFSETS,      /* places along axes, or margins, where any number is allowed */
  GRAFT_INPUT_TOTAL_LENGTH, /* of the cache and the new tokens together */
  GRAFT_INPUT_LAST_TOKEN,   /* for each sample, that total less one */

  GRAFT_INPUT_SHAPE_ONLY, /* no element is read */
  GRAFT_INPUT_TYPE_ONLY,
} GraftInputRole;

/* Values of GraftInputTrait.axis beside plain axes, which may count from the end. */
#define GRAFT_AXIS_OF_ATTRIBUTE 100 /* the node's `axis` or `gather_axis` */
#define GRAFT_AXIS_SHORTEST 101     /* it may address any axis, so the shortest is safe */

typedef struct
{
  GraftInputRole role;
  gboolean per_sample; /* for LEADING and ATTENTION: its first axis is that of input 0 */
  guint table;
  int axis;
} GraftInputTrait;

/* In a row: GRAFT_INPUTS ({ GRAFT_INPUT_MOVED }, [2] = { GRAFT_INPUT_AXES }). Those left out are plain. */
#define GRAFT_INPUTS(...)                                                                                    \
  .inputs = (const GraftInputTrait[]){ __VA_ARGS__ },                                                        \
  .n_inputs = sizeof ((const GraftInputTrait[]){ __VA_ARGS__ }) / sizeof (GraftInputTrait)

/* How a layer's work is counted; see ops/cost.h. */
typedef struct _GraftOpCost GraftOpCost;
