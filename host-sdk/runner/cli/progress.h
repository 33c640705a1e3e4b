/* Progress on a terminal: a line for each thing that has happened, and below them one that is
 * redrawn. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "json/json.h"
#include "runner/cli/app.h"
#include "runner/flow.h"

typedef struct progress progress;

/* Comes before work that blocks. The words stay until something else is written. */
void progress_show_pause(app *a, const char *words);

/* `write_status`, unless NULL, words the redrawn line, which otherwise tells of the last event.
 * Returns NULL if progress is not to be shown. */
progress *progress_new(app *a, void (*write_status)(buf *out, void *user), void *user);

void progress_note(progress *p, const tenon_progress *event);
void progress_note_end(progress *p, const untold_end *end);

/* Wipes the redrawn line. The loop must turn once more to finish this. */
void progress_free(progress *p);

#endif
