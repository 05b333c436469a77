/* Bounds that keep a hostile file cheap to refuse. Each is far above any real model. */
#pragma once

/* Axes of one tensor. */
#define GRAFT_MAX_RANK 16

/* Graphs within graphs, and types within types. */
#define GRAFT_MAX_NESTING 32

/* Functions calling functions. */
#define GRAFT_MAX_CALL_DEPTH 64

/* Elements of one tensor; small enough that a count times an element size cannot overflow. */
#define GRAFT_MAX_ELEMENTS (1LL << 48)

/* Elements of a tensor whose contents inference follows. */
#define GRAFT_MAX_TRACKED_ELEMENTS 1024
