/* The error domain of all core code. */
#pragma once

#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#define GRAFT_ERROR (graft_error_quark ())

typedef enum
{
  GRAFT_ERROR_FORMAT,       /* a file is not what it should be */
  GRAFT_ERROR_SYNTAX,       /* typed text does not parse */
  GRAFT_ERROR_NOT_FOUND,    /* a name matches nothing, or several things */
  GRAFT_ERROR_REFUSED,      /* a well-formed request that cannot be met */
  GRAFT_ERROR_LIMIT,        /* past one of base/limits.h, or out of memory */
  GRAFT_ERROR_UNSUPPORTED,  /* valid ONNX that Graft cannot compute */
  GRAFT_ERROR_UNKNOWN_OP,   /* no such operator in that domain */
  GRAFT_ERROR_NOT_IN_OPSET, /* the operator exists, but not in the imported opset */
  GRAFT_ERROR_NO_OPSET,     /* the operator's domain is not imported */
  GRAFT_ERROR_UNDEFINED,    /* a value that nothing defines, or that depends on itself */
  GRAFT_ERROR_ARITY,
  GRAFT_ERROR_ATTRIBUTE,
  GRAFT_ERROR_TYPE,
  GRAFT_ERROR_SHAPE,
  GRAFT_ERROR_FROZEN_DIM,   /* a constant pins a symbolic dimension */
  GRAFT_ERROR_BAD_TENSOR,   /* stored data does not fit its declared type and shape */
  GRAFT_ERROR_MISSING_DATA, /* external data is absent or cut short */
  GRAFT_ERROR_FILE_CHANGED, /* the open file was overwritten by someone else */
  GRAFT_ERROR_RUNTIME,      /* the data is at fault: an index out of range, a division by zero */
  GRAFT_ERROR_UNVERIFIED,   /* a result could not be proved by running it, and needs consent */
  GRAFT_ERROR_INTERNAL,     /* Graft caught itself in a contradiction */
} GraftError;

GQuark graft_error_quark (void);

/** Sets @error and returns %FALSE, so that a failure is one statement. */
gboolean graft_fail (GError **error, GraftError code, const char *format, ...) G_GNUC_PRINTF (3, 4);
