/* Bounds that keep a hostile file cheap to refuse. Each is far above any real model. */
#pragma once

/* Axes of one tensor. */
#define GRAFT_MAX_RANK 16

/* Graphs within graphs, and types within types. */
#define GRAFT_MAX_NESTING 32

/* Functions calling functions. */
#define GRAFT_MAX_CALL_DEPTH 64

/* Domains that a model or a function imports. */
#define GRAFT_MAX_OPSETS 1000

/* Inputs, outputs, stored shapes and initializers of one name. */
#define GRAFT_MAX_ENTRIES_OF_NAME 10000

/* Elements of one tensor; small enough that a count times an element size cannot overflow. */
#define GRAFT_MAX_ELEMENTS (1LL << 48)

/* Elements of a tensor whose contents inference follows. */
#define GRAFT_MAX_TRACKED_ELEMENTS 1024

/* Memory for the decoded messages of one file, large weights aside: about a million nodes. */
#define GRAFT_MAX_GRAPH_BYTES (2ULL << 30)

/* What an archive may unpack to: this many times its size, or GRAFT_MIN_ARCHIVE_BYTES if that is more. */
#define GRAFT_MAX_ARCHIVE_RATIO 200
#define GRAFT_MIN_ARCHIVE_BYTES (1ULL << 30)
