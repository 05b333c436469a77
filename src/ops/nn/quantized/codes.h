/* Numbers of a few bits, several to a byte and lowest bits first. */
#pragma once

#include <glib.h>

/** @bits divides 8. */
static inline int
graft_code_at (const guint8 *bytes, gint64 index, gint64 bits)
{
  return bytes[index * bits >> 3] >> (index * bits & 7) & ((1 << bits) - 1);
}
