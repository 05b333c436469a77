#include "app/problems/problem-set.h"
#include "app/document/job-thread.h"

#include "check/trace.h"
#include "transform/retarget/retarget.h"

/* A model may be frozen in hundreds of places, all by the same path. */
#define MAX_TRACED 50

/* Each pass waits for the picture, which matters more, and the first reading of all weights longer. */
#define CHECK_DELAY_MS 100
#define FIRST_READ_DELAY_MS 300

/* One pass over one version of the model. */
typedef struct
{
  GraftModel *model;
  GraftShapes *shapes;
  GraftWeightMemo *memo; /* nullable: makes it the pass that reads weights */
  GraftTarget *target;   /* nullable */
  GraftTryout *tryout;   /* nullable: makes it the finding of a runtime */
  GPtrArray *findings;
  GArray *problems;
} Pass;

struct _GraftProblemSet
{
  GObject parent_instance;

  GraftWeightMemo *memo;
  GCancellable *cancellable;
  guint timer;
  Pass *waiting; /* nullable: for the timer */
  GraftCheckStage stage;
  Pass *graphs, *weights, *tried; /* nullable */
  GraftTarget *target;            /* nullable */
  GPtrArray *findings;
  GHashTable *problems; /* by finding */
  int current;
  GraftFinding current_key; /* without its texts */
};

G_DEFINE_FINAL_TYPE (GraftProblemSet, graft_problem_set, G_TYPE_OBJECT)

static guint changed_signal, stage_signal, current_signal;

static void
clear_problem (gpointer data)
{
  g_ptr_array_unref (((GraftProblem *) data)->paths);
}

static Pass *
pass_new (const GraftModel *model, const GraftShapes *shapes, GraftWeightMemo *memo)
{
  Pass *pass = g_atomic_rc_box_new0 (Pass);

  pass->model = graft_model_ref (model);
  pass->shapes = graft_shapes_ref (shapes);
  pass->memo = memo != NULL ? graft_weight_memo_ref (memo) : NULL;
  pass->problems = g_array_new (FALSE, FALSE, sizeof (GraftProblem));
  g_array_set_clear_func (pass->problems, clear_problem);
  return pass;
}

static void
pass_clear (gpointer data)
{
  Pass *pass = data;

  g_array_unref (pass->problems);
  g_clear_pointer (&pass->findings, g_ptr_array_unref);
  g_clear_pointer (&pass->memo, graft_weight_memo_unref);
  g_clear_pointer (&pass->target, graft_target_unref);
  g_clear_pointer (&pass->tryout, graft_tryout_unref);
  graft_shapes_unref (pass->shapes);
  graft_model_unref (pass->model);
}

static void
pass_unref (gpointer pass)
{
  g_atomic_rc_box_release_full (pass, pass_clear);
}

static void
run_pass (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Pass *pass = data;
  g_autoptr (GraftFixAdvisor) advisor = graft_fix_advisor_new (pass->model, pass->shapes);

  pass->findings = pass->memo != NULL
                       ? graft_check_weights (pass->model, pass->memo, &(GraftJob){ cancellable }, NULL)
                       : graft_check_graphs (pass->model, pass->shapes);
  if (pass->memo == NULL)
    {
      graft_check_frozen_batch (pass->model, pass->shapes, pass->findings, &(GraftJob){ cancellable });
      g_ptr_array_extend_and_steal (pass->findings,
                                    graft_check_target (pass->target, pass->model, pass->shapes));
    }
  for (guint i = 0;
       pass->findings != NULL && i < pass->findings->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      GraftProblem problem = { pass->findings->pdata[i] };

      problem.fix = graft_fix_advisor_describe (advisor, problem.finding, &problem.fix_label);
      if (graft_retarget_mends (pass->target, problem.finding))
        {
          problem.action = "win.retarget";
          problem.fix_label = pass->target != NULL ? _ ("Fit to the Target…") : _ ("Lower the Opset…");
        }
      problem.paths = i < MAX_TRACED ? graft_trace_conflict (pass->model, pass->shapes, problem.finding)
                                     : g_ptr_array_new ();
      g_array_append_val (pass->problems, problem);
    }
  g_task_return_boolean (task, TRUE);
}

/* The weights' findings are those of an earlier version until they have been read again. */
static void
add_problems (GraftProblemSet *self, const Pass *pass)
{
  for (guint i = 0; pass != NULL && i < pass->problems->len; i++)
    {
      GraftProblem *problem = &g_array_index (pass->problems, GraftProblem, i);
      const GraftFinding *finding = problem->finding;

      if ((finding->node != 0 && graft_model_get_node (self->graphs->model, finding->node) == NULL)
          || (finding->value != 0 && graft_model_get_value (self->graphs->model, finding->value) == NULL))
        continue;
      g_ptr_array_add (self->findings, (gpointer) finding);
      g_hash_table_insert (self->problems, (gpointer) finding, problem);
    }
}

static void
publish (GraftProblemSet *self, GraftCheckStage stage)
{
  const GraftFinding *key = &self->current_key;
  gboolean had_current = self->current >= 0;

  self->stage = stage;
  g_ptr_array_set_size (self->findings, 0);
  g_hash_table_remove_all (self->problems);
  add_problems (self, self->graphs != NULL ? self->tried : NULL);
  add_problems (self, self->graphs);
  add_problems (self, self->weights);
  graft_findings_sort (self->findings);
  self->current = -1;
  for (guint i = 0; had_current && self->current < 0 && i < self->findings->len; i++)
    {
      const GraftFinding *finding = self->findings->pdata[i];

      if (finding->code == key->code && finding->node == key->node && finding->value == key->value)
        self->current = (int) i;
    }
  g_signal_emit (self, changed_signal, 0);
}

static void on_pass_done (GObject *source, GAsyncResult *result, gpointer user_data);

static void
start_pass (gpointer data)
{
  GraftProblemSet *self = data;
  g_autoptr (GTask) task = g_task_new (self, self->cancellable, on_pass_done, NULL);

  self->timer = 0;
  g_task_set_task_data (task, g_steal_pointer (&self->waiting), pass_unref);
  graft_job_run_in_thread (task, run_pass);
}

/* @pass: (transfer full) */
static void
schedule (GraftProblemSet *self, guint delay, Pass *pass)
{
  self->waiting = pass;
  self->timer = g_timeout_add_once (delay, start_pass, self);
}

static gboolean
has_problems (const Pass *pass)
{
  return pass != NULL && pass->problems->len > 0;
}

/* Most readings find nothing, and rebuilding the list for them could swallow a click. */
static void
take_weights (GraftProblemSet *self, Pass *pass)
{
  gboolean changes = has_problems (self->weights) || has_problems (pass);

  g_clear_pointer (&self->weights, pass_unref);
  self->weights = g_atomic_rc_box_acquire (pass);
  self->stage = pass->findings != NULL ? GRAFT_STAGE_DONE : GRAFT_STAGE_UNREAD;
  if (changes)
    publish (self, self->stage);
  else
    g_signal_emit (self, stage_signal, 0);
}

static void
take_graphs (GraftProblemSet *self, Pass *pass)
{
  g_clear_pointer (&self->graphs, pass_unref);
  self->graphs = g_atomic_rc_box_acquire (pass);
  if (self->tried != NULL && self->tried->model != pass->model)
    g_clear_pointer (&self->tried, pass_unref);
  schedule (self, self->weights == NULL ? FIRST_READ_DELAY_MS : 0,
            pass_new (pass->model, pass->shapes, self->memo));
  publish (self, GRAFT_STAGE_READING);
}

static void
on_pass_done (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Pass *pass = g_task_get_task_data (G_TASK (result));

  if (g_task_propagate_boolean (G_TASK (result), NULL))
    (pass->memo != NULL ? take_weights : take_graphs) (GRAFT_PROBLEM_SET (source), pass);
}

static void
stop (GraftProblemSet *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_handle_id (&self->timer, g_source_remove);
  g_clear_pointer (&self->waiting, pass_unref);
}

static void
recheck (GraftProblemSet *self, GraftDocument *document)
{
  if (self->memo == NULL)
    return;
  stop (self);
  self->cancellable = g_cancellable_new ();
  schedule (self, CHECK_DELAY_MS,
            pass_new (graft_document_get_model (document), graft_document_get_model_shapes (document), NULL));
  self->waiting->target = self->target != NULL ? graft_target_ref (self->target) : NULL;
  self->stage = GRAFT_STAGE_CHECKING;
  g_signal_emit (self, stage_signal, 0);
}

static void
forget (GraftProblemSet *self)
{
  stop (self);
  g_clear_pointer (&self->graphs, pass_unref);
  g_clear_pointer (&self->weights, pass_unref);
  publish (self, GRAFT_STAGE_CHECKING);
}

GraftProblemSet *
graft_problem_set_new (GraftDocument *document)
{
  GraftProblemSet *self = g_object_new (GRAFT_TYPE_PROBLEM_SET, NULL);

  g_signal_connect_object (document, "reloaded", G_CALLBACK (forget), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "model-changed", G_CALLBACK (recheck), self, G_CONNECT_SWAPPED);
  recheck (self, document);
  return self;
}

GraftCheckStage
graft_problem_set_get_stage (GraftProblemSet *self)
{
  return self->stage;
}

const GraftModel *
graft_problem_set_get_model (GraftProblemSet *self)
{
  return self->graphs != NULL ? self->graphs->model : NULL;
}

const GPtrArray *
graft_problem_set_get_findings (GraftProblemSet *self)
{
  return self->findings;
}

const GraftProblem *
graft_problem_set_get (GraftProblemSet *self, int index)
{
  return (guint) index < self->findings->len
             ? g_hash_table_lookup (self->problems, self->findings->pdata[index])
             : NULL;
}

guint
graft_problem_set_count_fixable (GraftProblemSet *self, GraftFindingCode code)
{
  const GraftProblem *problem;
  guint count = 0;

  for (int i = 0; (problem = graft_problem_set_get (self, i)) != NULL; i++)
    count += (problem->fix == GRAFT_FIX_QUICK || problem->fix == GRAFT_FIX_SLOW)
             && (code == GRAFT_N_FINDING_CODES || problem->finding->code == code);
  return count;
}

void
graft_problem_set_set_target (GraftProblemSet *self, GraftDocument *document, const GraftTarget *target)
{
  g_clear_pointer (&self->target, graft_target_unref);
  self->target = target != NULL ? graft_target_ref (target) : NULL;
  recheck (self, document);
}

const GraftTarget *
graft_problem_set_get_target (GraftProblemSet *self)
{
  return self->target;
}

static Pass *
describe_tryout (const GraftModel *model, const GraftShapes *shapes, const GraftTryout *tryout)
{
  Pass *pass = pass_new (model, shapes, NULL);
  GraftFinding *finding = g_new0 (GraftFinding, 1);
  GraftProblem problem = {
    .finding = finding,
    .fix_label = _ ("Extract the Failing Part…"),
    .paths = g_ptr_array_new (),
    .title =
        tryout->outcome == GRAFT_TRYOUT_FAILS ? _ ("Fails in the runtime") : _ ("Differs in the runtime"),
    .action = tryout->node != 0 ? "win.extract-failing-part" : NULL,
  };

  *finding = (GraftFinding){ GRAFT_FINDING_TARGET_OPERATOR,
                             GRAFT_SEVERITY_ERROR,
                             model->graph->id,
                             tryout->node,
                             .message = g_strdup (tryout->summary),
                             .advice = g_strdup (tryout->detail) };
  pass->tryout = graft_tryout_ref (tryout);
  pass->findings = graft_findings_new ();
  g_ptr_array_add (pass->findings, finding);
  g_array_append_val (pass->problems, problem);
  return pass;
}

int
graft_problem_set_set_tryout (GraftProblemSet *self, const GraftModel *model, const GraftShapes *shapes,
                              const GraftTryout *tryout)
{
  guint index;

  g_clear_pointer (&self->tried, pass_unref);
  if (tryout->outcome >= GRAFT_TRYOUT_DIFFERS)
    self->tried = describe_tryout (model, shapes, tryout);
  publish (self, self->stage);
  return self->tried != NULL && g_ptr_array_find (self->findings, self->tried->findings->pdata[0], &index)
             ? (int) index
             : -1;
}

const GraftTryout *
graft_problem_set_get_tryout (GraftProblemSet *self)
{
  return self->tried != NULL ? self->tried->tryout : NULL;
}

int
graft_problem_set_get_current (GraftProblemSet *self)
{
  return self->current;
}

void
graft_problem_set_set_current (GraftProblemSet *self, int index)
{
  const GraftProblem *problem = graft_problem_set_get (self, index);

  if (problem == NULL || index == self->current)
    return;
  self->current = index;
  self->current_key = (GraftFinding){ problem->finding->code, .node = problem->finding->node,
                                      .value = problem->finding->value };
  g_signal_emit (self, current_signal, 0);
}

static void
graft_problem_set_dispose (GObject *object)
{
  GraftProblemSet *self = GRAFT_PROBLEM_SET (object);

  stop (self);
  g_clear_pointer (&self->memo, graft_weight_memo_unref);
  G_OBJECT_CLASS (graft_problem_set_parent_class)->dispose (object);
}

static void
graft_problem_set_finalize (GObject *object)
{
  GraftProblemSet *self = GRAFT_PROBLEM_SET (object);

  g_clear_pointer (&self->graphs, pass_unref);
  g_clear_pointer (&self->weights, pass_unref);
  g_clear_pointer (&self->tried, pass_unref);
  g_clear_pointer (&self->target, graft_target_unref);
  g_ptr_array_unref (self->findings);
  g_hash_table_unref (self->problems);
  G_OBJECT_CLASS (graft_problem_set_parent_class)->finalize (object);
}

static guint
new_signal (const char *name)
{
  return g_signal_new (name, GRAFT_TYPE_PROBLEM_SET, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
graft_problem_set_class_init (GraftProblemSetClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = graft_problem_set_dispose;
  G_OBJECT_CLASS (klass)->finalize = graft_problem_set_finalize;
  changed_signal = new_signal ("changed");
  stage_signal = new_signal ("stage-changed");
  current_signal = new_signal ("current-changed");
}

static void
graft_problem_set_init (GraftProblemSet *self)
{
  self->memo = graft_weight_memo_new ();
  self->findings = g_ptr_array_new ();
  self->problems = g_hash_table_new (NULL, NULL);
  self->current = -1;
}
