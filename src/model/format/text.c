#include "model/format/text.h"

#include <string.h>

#define ESCAPE 0xc0
#define FOR_NUL 0x80
#define FOR_ESCAPE 0x81

static gboolean
starts_escape (const guint8 *text)
{
  return text[0] == ESCAPE && (text[1] == FOR_NUL || text[1] == FOR_ESCAPE);
}

const char *
graft_text_decode (GraftArena *arena, ProtobufCBinaryData bytes)
{
  guint8 *text, *next;

  if (bytes.len == 0)
    return "";
  if (strchrnul ((const char *) bytes.data, ESCAPE) == (const char *) bytes.data + bytes.len)
    return (const char *) bytes.data;
  text = next = graft_arena_alloc (arena, 2 * bytes.len + 1);
  for (gsize i = 0; i < bytes.len; i++)
    if (bytes.data[i] == '\0' || starts_escape (bytes.data + i))
      {
        *next++ = ESCAPE;
        *next++ = bytes.data[i] == '\0' ? FOR_NUL : FOR_ESCAPE;
      }
    else
      *next++ = bytes.data[i];
  return (const char *) text;
}

ProtobufCBinaryData
graft_text_encode (GraftArena *arena, const char *text)
{
  ProtobufCBinaryData bytes = { strlen (text), (guint8 *) text };

  if (memchr (text, ESCAPE, bytes.len) == NULL)
    return bytes;
  bytes = (ProtobufCBinaryData){ 0, graft_arena_alloc (arena, bytes.len + 1) };
  for (const guint8 *next = (const guint8 *) text; *next != '\0'; next++)
    if (starts_escape (next))
      bytes.data[bytes.len++] = *++next == FOR_NUL ? '\0' : ESCAPE;
    else
      bytes.data[bytes.len++] = *next;
  return bytes;
}
