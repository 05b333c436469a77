/* A graph laid out for running: its nodes as steps in order, its values as slots. Private to this folder.
 *
 * Each body and each call of a function has a plan of its own, so a plan is never entered twice at
 * once and can hold its running state. */
#pragma once

#include "base/arena.h"
#include "ops/call.h"

typedef struct _GraftPlan GraftPlan;
typedef struct _GraftPlanStep GraftPlanStep;
typedef struct _GraftPlanSlot GraftPlanSlot;

struct _GraftPlanSlot
{
  const GraftValue *value;
  GraftPlanStep *producer; /* nullable */
  GraftWeight *weight;     /* nullable; borrowed from the model */
  GraftPlanSlot *outer;    /* nullable: where an enclosing plan holds a captured value */

  /* Set before scheduling. */
  gboolean given;          /* the caller supplies it */
  gboolean given_constant; /* and supplies the same in every run */
  gboolean omitted;        /* a function's input that the call leaves out */
  gboolean wanted;
  gboolean transient; /* though wanted, it need not outlast its readers */

  /* Set by scheduling. */
  gboolean constant;
  gboolean needed;
  gboolean worth_keeping;     /* a constant that some step reads in every run */
  guint n_reads;              /* by needed steps */
  guint n_code_reads;         /* those of them by integer layers */
  GraftPlanStep *last_reader; /* nullable */

  GraftInfo *data;     /* owned, nullable: in this run */
  GraftInfo *resident; /* owned, nullable: a constant kept between runs */

  /* Owned, for integer layers: the inputs of the DequantizeLinear that writes it. Where only they read it,
   * @data is just a type, until one of them turns out to need floats. */
  GraftInfo *codes[3];
};

struct _GraftPlanStep
{
  const GraftNode *node;
  const GraftFunction *function; /* nullable */
  GraftPlan *plan;
  guint n_reads;          /* the node's inputs, then what its inner graphs capture */
  GraftPlanSlot **reads;  /* %NULL for an omitted one, here and in @writes */
  GraftPlanSlot **writes; /* one for each output of the node */
  GraftInfo **inputs;     /* borrowed from the slots while the step runs */
  gboolean repeatable;
  gboolean can_lead, can_follow; /* in a fused kernel */
  gboolean can_read_codes; /* as an integer layer; cleared once its types or scales turn out not to suit */

  /* Set by scheduling. */
  gboolean constant;
  gboolean needed;
  gboolean reads_codes;
  guint32 constant_inputs;
  GraftPlanStep *follower; /* nullable: the one reader of its result, which a kernel might compute too */

  gboolean absorbed; /* an earlier kernel has done its work in this run */
  gboolean prepared; /* @context is initialised and the node is sound */
  GraftOpContext context;
  GraftOpCache cache, code_cache;
  GPtrArray *inner_plans; /* nullable */
  guint64 last_run;       /* the session's run that @context last served */
};

struct _GraftPlan
{
  const GraftGraph *graph;
  GraftPlan *parent; /* nullable */
  GArray *bound;     /* owned, nullable: the attributes of the function call that it is in */
  guint call_depth;
  guint32 call_site; /* a hash of the nodes that it is in */
  guint n_steps;
  GraftPlanStep *steps;
  GPtrArray *slots;
  GPtrArray *captures;    /* the slots that have an outer one */
  GraftPlanSlot **inputs; /* one for each input of the graph, and likewise @outputs */
  GraftPlanSlot **outputs;
  guint n_needed;
  gboolean scheduled; /* cleared when something that scheduling looks at changes */

  /*< private >*/
  GHashTable *slots_by_value;
  GraftArena *arena;
};

/** @bound: (transfer full) (nullable) */
GraftPlan *graft_plan_new (const GraftGraph *graph, GraftPlan *parent, GArray *bound);
void graft_plan_free (GraftPlan *plan);

/** Returns: the slot of a value that the plan's graph can see, made if no node reads it */
GraftPlanSlot *graft_plan_get_slot (GraftPlan *plan, const GraftValue *value);

/**
 * Works out which steps the wanted slots need, and when each slot can be emptied.
 *
 * @watched: every value is to be seen, so kept constants are computed again and nothing is fused
 */
void graft_plan_schedule (GraftPlan *plan, gboolean watched);

void graft_plan_slot_empty (GraftPlanSlot *slot);
void graft_plan_empty_slots (GraftPlan *plan);
