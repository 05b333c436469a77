#include "model/format/sniff.h"

#define HEAD_BYTES 1024

typedef struct
{
  guint8 data[HEAD_BYTES + 1];
  gsize length;
} Head;

typedef struct
{
  gsize offset;
  const char *magic;
  const char *mention; /* nullable: must also be somewhere in the head */
  const char *message;
} Signature;

#define PYTORCH N_ ("It seems to be a PyTorch checkpoint. Load it in PyTorch and call torch.onnx.export.")
#define KERAS N_ ("It seems to be a Keras or HDF5 file. Convert it with tf2onnx.")
#define COMPRESSED N_ ("It seems to be a compressed archive. Unpack it first.")
#define TENSORFLOW N_ ("It seems to be a TensorFlow model. Convert it with tf2onnx.")
#define IMAGE N_ ("It seems to be an image.")

static const Signature signatures[] = {
  { 0, "version https://git-lfs", NULL,
    N_ ("It is a Git LFS pointer that stands in for the model. Run “git lfs pull” to fetch the real file.") },
  { 0, "PK\3\4", ".pkl", PYTORCH },
  { 0, "PK\3\4", ".npy", N_ ("It seems to be a NumPy archive of tensors.") },
  { 0, "PK\3\4", "keras", KERAS },
  { 0, "PK\3\4", NULL,
    N_ ("It seems to be a ZIP archive, such as a PyTorch checkpoint. Unpack or export it.") },
  { 0, "\x80\2", NULL, PYTORCH },
  { 0, "\x80\3", NULL, PYTORCH },
  { 0, "\x80\4", NULL, PYTORCH },
  { 0, "\x80\5", NULL, PYTORCH },
  { 0, "\x89HDF", NULL, KERAS },
  { 0, "\x93NUMPY", NULL, N_ ("It seems to be a NumPy array.") },
  { 0, "GGUF", NULL, N_ ("It seems to be a GGUF model, as llama.cpp uses.") },
  { 4, "TFL3", NULL, N_ ("It seems to be a TensorFlow Lite model. Convert it with tf2onnx.") },
  { 4, "ORTM", NULL, N_ ("It seems to be in ONNX Runtime’s own format. Open the model it was made from.") },
  { 8, "{\"", "\"data_offsets\"", N_ ("It seems to be a safetensors file, which has weights but no graph.") },
  { 0, "ftrt", NULL, N_ ("It seems to be a TensorRT engine. Open the model it was built from.") },
  { 0, "\x1f\x8b", NULL, COMPRESSED },
  { 0, "BZh", NULL, COMPRESSED },
  { 1, "7zXZ", NULL, COMPRESSED },
  { 0, "7z\xbc\xaf", NULL, COMPRESSED },
  { 0, "\x28\xb5\x2f\xfd", NULL, COMPRESSED },
  { 257, "ustar", NULL, N_ ("It seems to be a tar archive. Unpack it first.") },
  { 0, "\x89PNG", NULL, IMAGE },
  { 0, "\xff\xd8\xff", NULL, IMAGE },
};

static gboolean
mentions (const Head *head, const char *text)
{
  return memmem (head->data, head->length, text, strlen (text)) != NULL;
}

static gboolean
matches (const Head *head, const Signature *signature)
{
  return g_str_has_prefix ((const char *) head->data + signature->offset, signature->magic)
         && (signature->mention == NULL || mentions (head, signature->mention));
}

static const char *
describe_text (const Head *head)
{
  const char *text = (const char *) head->data;

  for (gsize i = 0; i < head->length; i++)
    if (g_ascii_iscntrl (text[i]) && !g_ascii_isspace (text[i]))
      return NULL;
  if (strcasestr (text, "<html") != NULL || strcasestr (text, "<!doctype html") != NULL)
    return _ ("It is an HTML page, probably saved in place of the model. Download the raw file instead.");
  if (mentions (head, "ir_version") || mentions (head, "irVersion"))
    return _ ("It seems to be ONNX written as text. Save it in the binary format first.");
  return _ ("It seems to be a text file.");
}

static gsize
skip_varint (const Head *head, gsize offset)
{
  while (offset < head->length && head->data[offset] >= 0x80)
    offset++;
  return MIN (offset + 1, head->length);
}

/* A GraphDef starts with a node, and that with its name. A SavedModel starts with a 1 and a graph
 * that has its description first, where an ONNX model would have its producer's name. */
static gboolean
is_tensorflow (const Head *head)
{
  if (head->data[0] == '\n')
    return head->data[skip_varint (head, 1)] == '\n';
  return memcmp (head->data, "\x08\1\x12", 3) == 0 && head->data[skip_varint (head, 3)] == '\n';
}

/* A model starts with its IR version, which a field of text or the graph follows. */
static gboolean
starts_as_model (const Head *head)
{
  guint8 next = head->data[skip_varint (head, 1)];

  return head->data[0] == 0x08 && (head->length <= 2 || next == 0x28 || (next % 8 == 2 && next / 8 <= 8));
}

static gboolean
is_all_zero (const Head *head)
{
  return head->data[0] == 0 && memcmp (head->data, head->data + 1, head->length) == 0;
}

static const char *
describe (const Head *head)
{
  const char *text;

  if (head->length == 0)
    return _ ("It is empty. The download or export that made it probably failed.");
  for (gsize i = 0; i < G_N_ELEMENTS (signatures); i++)
    if (matches (head, &signatures[i]))
      return _ (signatures[i].message);
  if ((text = describe_text (head)) != NULL)
    return text;
  if (is_tensorflow (head))
    return _ (TENSORFLOW);
  if (is_all_zero (head))
    return _ ("It starts with nothing but zeros, as an unfinished download does.");
  if (!starts_as_model (head))
    return _ ("It is in no format that Graft knows; it may be encrypted, or hold only weights.");
  return NULL;
}

void
graft_sniff_explain (const GraftInputFile *file, const GError *cause, GError **error)
{
  g_autofree char *name = file->path != NULL ? g_filename_display_basename (file->path) : g_strdup ("-");
  Head head = { .length = MIN (file->size, HEAD_BYTES) };
  const char *description;

  if (!graft_input_file_read (file, 0, head.length, head.data, error))
    return;
  description = describe (&head);
  if (description != NULL)
    graft_fail (error, GRAFT_ERROR_FORMAT, _ ("“%s” is not an ONNX model. %s"), name, description);
  else if (cause == NULL || cause->code == G_IO_ERROR_PARTIAL_INPUT)
    graft_fail (error, GRAFT_ERROR_FORMAT,
                _ ("“%s” seems to be an ONNX model that was cut off. %s Download or export it again."), name,
                cause != NULL ? cause->message : _ ("It ends before its graph."));
  else
    graft_fail (error, GRAFT_ERROR_FORMAT,
                _ ("“%s” seems to be a damaged ONNX model. %s Download or export it again."), name,
                cause->message);
}
