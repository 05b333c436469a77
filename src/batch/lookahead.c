/* Chooses between places by following each a short way downstream.
 *
 * Every place is correct, since a clash is mended by moving the batch. Looking ahead finds the one
 * that the model's author had in mind, which needs no such move. */
#include "batch/tracker.h"

#define HORIZON 120 /* nodes */
#define BLEMISH 1   /* works, but reads oddly */
#define CLASH 2
/* The inputs on either side that speak for the rest, since a Concat may have thousands. */
#define NEIGHBOURS 16

typedef struct
{
  GraftTracker *tracker;
  GHashTable *known; /* Visit to its cost */
  guint end;         /* the position at which to stop */
  guint depth;       /* bounds the search in a body, where positions may not advance */
} Search;

typedef struct
{
  const GraftValue *value;
  GraftPlace place;
} Visit;

static guint
hash_visit (gconstpointer data)
{
  const Visit *visit = data;

  return visit->value->id * 31 + (guint) visit->place.axis;
}

static gboolean
same_visit (gconstpointer first, gconstpointer second)
{
  const Visit *a = first, *b = second;

  return a->value == b->value && graft_place_equal (a->place, b->place);
}

static guint value_cost (Search *search, const GraftValue *value, GraftPlace place);

static guint
clash_cost (const Search *search, const GraftNode *node)
{
  return CLASH + search->end - search->tracker->positions[node->id];
}

static guint
reshape_cost (Search *search, const GraftNode *node, GraftPlace place)
{
  GraftPlace places[GRAFT_MAX_RANK + 1];
  guint count = graft_choice_list_reshaped (search->tracker, node, place, places);
  guint best = clash_cost (search, node);

  for (guint i = 0; i < count && best > 0; i++)
    {
      guint cost = value_cost (search, node->outputs[0], places[i]);

      best = MIN (best, cost);
    }
  return best;
}

/* Whether an input that has its place already would have to move. */
static gboolean
displaces_others (const Search *search, const GraftSignature *signature, const GraftChoice *choice,
                  guint except, guint first, guint end)
{
  for (guint i = first; i < end; i++)
    {
      GraftPlace own = graft_batch_plan_get_place (search->tracker->plan, signature->node->inputs[i]);
      GraftPlace wanted = graft_choice_get_place (choice, &signature->inputs[i]);

      if (i != except && own.kind != GRAFT_PLACE_NONE && wanted.kind != GRAFT_PLACE_NONE
          && !graft_place_equal (own, wanted))
        return TRUE;
    }
  return FALSE;
}

static guint
signature_cost (Search *search, const GraftSignature *signature, guint input, GraftPlace place)
{
  const GraftNode *node = signature->node;
  const GraftOperand *operand = &signature->inputs[input];
  GraftChoice choice = { GRAFT_CHOICE_EXTRA, place.inner };
  guint first = input - MIN (input, NEIGHBOURS), end = MIN (node->n_inputs, input + NEIGHBOURS + 1);
  guint worst = 0;

  if (operand->role == GRAFT_OPERAND_IGNORED
      || place.axis + operand->padding >= MAX (operand->frozen.rank, 1))
    return 0;
  if (operand->role == GRAFT_OPERAND_SETTING)
    return GRAFT_COST_IMPOSSIBLE;
  if (place.kind == GRAFT_PLACE_AXIS)
    choice.label = (int) operand->labels[place.axis + operand->padding];
  if (choice.label == GRAFT_AXIS_INDEXED)
    return signature->inputs[1].frozen.rank > 0 ? 0 : clash_cost (search, node);
  if (choice.label >= 0 && graft_operand_find (signature->inputs, choice.label) < 0)
    choice.indexed = graft_place_on_axis (0, place.inner);
  if (choice.label == GRAFT_AXIS_WORKED
      || !graft_choice_will_fit (search->tracker, signature, &choice, first, end)
      || (choice.indexed.kind == GRAFT_PLACE_NONE
          && displaces_others (search, signature, &choice, input, first, end)))
    return clash_cost (search, node);

  /* Joining or cutting whole batches is legal, but seldom what was meant. */
  if (choice.label == signature->blockwise || choice.label == GRAFT_CHOICE_EXTRA)
    worst = BLEMISH;
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && graft_operand_find (&signature->outputs[i], GRAFT_AXIS_INDEXED) < 0)
      {
        guint cost =
            value_cost (search, node->outputs[i], graft_choice_get_place (&choice, &signature->outputs[i]));

        worst = MAX (worst, cost);
      }
  return worst;
}

static guint
use_cost (Search *search, GraftUse use, GraftPlace place)
{
  const GraftSignature *signature;

  if (search->tracker->positions[use.node->id] >= search->end)
    return 0;
  if (graft_batch_is_reshape (use.node))
    return use.index == 0 ? reshape_cost (search, use.node, place) : GRAFT_COST_IMPOSSIBLE;
  signature = graft_tracker_get_signature (search->tracker, use.node);
  if (signature != NULL)
    return signature_cost (search, signature, use.index, place);
  return place.kind == GRAFT_PLACE_EXTRA ? clash_cost (search, use.node) : 0;
}

static guint
value_cost (Search *search, const GraftValue *value, GraftPlace place)
{
  Visit visit = { value, place };
  gpointer known;
  guint worst = 0;

  if (place.kind == GRAFT_PLACE_NONE || search->depth > HORIZON)
    return 0;
  if (g_hash_table_lookup_extended (search->known, &visit, NULL, &known))
    return GPOINTER_TO_UINT (known);
  if (graft_value_is_output (value) && (place.axis > 0 || place.kind == GRAFT_PLACE_EXTRA))
    worst = BLEMISH;
  search->depth++;
  for (guint i = 0; i < value->n_uses; i++)
    {
      guint cost = use_cost (search, value->uses[i], place);

      worst = MAX (worst, cost);
    }
  search->depth--;
  g_hash_table_insert (search->known, g_memdup2 (&visit, sizeof visit), GUINT_TO_POINTER (worst));
  return worst;
}

guint
graft_lookahead_cost (GraftTracker *tracker, const GraftValue *value, GraftPlace place)
{
  g_autoptr (GHashTable) known = g_hash_table_new_full (hash_visit, same_visit, g_free, NULL);
  guint start = G_MAXUINT - HORIZON;

  for (guint i = 0; i < value->n_uses; i++)
    start = MIN (start, tracker->positions[value->uses[i].node->id]);
  return value_cost (&(Search){ tracker, known, start + HORIZON }, value, place);
}

guint
graft_lookahead_pick (GraftTracker *tracker, const GraftValue *value, const GraftPlace *places, guint count)
{
  guint best = 0, best_cost = G_MAXUINT;

  for (guint i = 0; count > 1 && i < count && best_cost > 0; i++)
    {
      guint cost = graft_lookahead_cost (tracker, value, places[i]);

      if (cost < best_cost)
        {
          best = i;
          best_cost = cost;
        }
    }
  return best;
}
