/* Keeps the view and the selection of two pictures in step. */
#pragma once

#include "app/canvas/canvas.h"
#include "compare/diff/pairing.h"

#define GRAFT_TYPE_LINK (graft_link_get_type ())
G_DECLARE_FINAL_TYPE (GraftLink, graft_link, GRAFT, LINK, GObject)

/** Returns: (transfer full): to be dropped before @canvas, which shows @document, is disposed of */
GraftLink *graft_link_new (GraftWorkspace *workspace, GraftCanvas *canvas, GraftDocument *document);
/** @pairing: (nullable): of the two documents' present models; borrowed until the next call */
void graft_link_set_pairing (GraftLink *self, const GraftPairing *pairing);
/** Selects a node of the other model, and lets the window's own picture follow. */
void graft_link_reveal_other (GraftLink *self, GraftId node);
