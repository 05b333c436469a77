/* GTK and libadwaita use the parent of a closed dialog for as long as anyone holds that dialog. */
#pragma once

/** Makes every dialog that is shown keep its parent alive. */
void graft_dialog_parents_init (void);
