#include "check/versions.h"

#include "check/checker.h"
#include "ops/schema/schema.h"

/* The first with opsets. */
#define OLDEST_IR_VERSION 3

typedef struct
{
  gint64 version;
  const char *feature;
} Need;

static void
require (Need *need, gint64 version, const char *feature)
{
  if (version > need->version)
    *need = (Need){ version, feature };
}

static gint64
version_of_dtype (GraftDType dtype)
{
  static const gint64 versions[GRAFT_N_DTYPES] = {
    [GRAFT_DTYPE_BFLOAT16] = 4,     [GRAFT_DTYPE_FLOAT8_E4M3FN] = 9,   [GRAFT_DTYPE_FLOAT8_E4M3FNUZ] = 9,
    [GRAFT_DTYPE_FLOAT8_E5M2] = 9,  [GRAFT_DTYPE_FLOAT8_E5M2FNUZ] = 9, [GRAFT_DTYPE_UINT4] = 10,
    [GRAFT_DTYPE_INT4] = 10,        [GRAFT_DTYPE_FLOAT4_E2M1] = 11,    [GRAFT_DTYPE_FLOAT8_E8M0] = 12,
    [GRAFT_DTYPE_UINT2] = 13,       [GRAFT_DTYPE_INT2] = 13,           [GRAFT_DTYPE_FLOAT6_E2M3] = 14,
    [GRAFT_DTYPE_FLOAT6_E3M2] = 14,
  };

  return versions[dtype];
}

gint64
graft_model_get_least_ir_version (const GraftModel *model, const GraftShapes *shapes, const char **feature)
{
  Need need = { OLDEST_IR_VERSION, _ ("opsets") };

  for (guint i = 0; i < model->functions->len; i++)
    if (*((GraftFunction *) model->functions->pdata[i])->overload != '\0')
      require (&need, 10, _ ("overloaded functions"));
    else
      require (&need, 8, _ ("local functions"));
  for (GraftId id = 1; id < graft_model_value_id_limit (model); id++)
    {
      const GraftValue *value = graft_model_get_value (model, id);
      GraftDType dtype = graft_shapes_get (shapes, value)->dtype;

      require (&need, version_of_dtype (dtype), graft_dtype_name (dtype));
      if (value != NULL && need.version < GRAFT_IR_FREE_INITIALIZERS
          && graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL
          && graft_value_find_entry (value, GRAFT_ROLE_INPUT) == NULL)
        require (&need, GRAFT_IR_FREE_INITIALIZERS, _ ("initializers that are not inputs"));
    }
  if (feature != NULL)
    *feature = need.feature;
  return need.version;
}

static void
check_ir_version (GraftChecker *self)
{
  const char *advice = _ ("Set the IR version that the model’s contents need."), *feature;
  gint64 declared = self->model->ir_version, least;
  GraftFinding *finding;

  if (declared > GRAFT_NEWEST_IR_VERSION)
    graft_checker_add (self, GRAFT_FINDING_IR_VERSION, NULL, NULL, advice,
                       _ ("The model declares IR version %lld. The newest known is %d, and runtimes refuse "
                          "versions newer than their own."),
                       (long long) declared, GRAFT_NEWEST_IR_VERSION);
  else if (declared < (least = graft_model_get_least_ir_version (self->model, self->shapes, &feature)))
    {
      finding =
          graft_checker_add (self, GRAFT_FINDING_IR_VERSION, NULL, NULL, advice,
                             _ ("The model declares IR version %lld, but needs %lld for its use of %s."),
                             (long long) declared, (long long) least, feature);
      finding->severity = declared < OLDEST_IR_VERSION ? GRAFT_SEVERITY_ERROR : GRAFT_SEVERITY_WARNING;
    }
}

void
graft_check_versions (GraftChecker *self)
{
  check_ir_version (self);
  for (guint i = 0; i < self->model->opsets->len; i++)
    {
      const GraftOpset *opset = &g_array_index (self->model->opsets, GraftOpset, i);
      int newest = graft_schema_newest_opset (graft_domain_get_plain (opset->domain));

      if (newest > 0 && opset->version > newest)
        graft_checker_add (
            self, GRAFT_FINDING_NOT_CHECKED, NULL, NULL,
            _ ("Update Graft, or export the model with an older opset."),
            _ ("The model imports opset %lld of %s. Graft knows opsets up to %d, and reads every "
               "operator as in that one."),
            (long long) opset->version, graft_domain_get_shown (opset->domain), newest);
    }
}
