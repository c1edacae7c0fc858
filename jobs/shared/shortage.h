/* A report is written in many small steps, any of which may find no memory. They note it here, and
 * the front asks once at the end, as it does for a failure to write. Each thread has its own note.
 */
#ifndef ANYN_JOBS_SHARED_SHORTAGE_H
#define ANYN_JOBS_SHARED_SHORTAGE_H

#include <stdbool.h>

/* Returns `has_memory`. */
bool shortage_note(bool has_memory);

bool shortage_noted(void);

/* Puts the note back as it was, for work that will be done again. Returns what it had become. */
bool shortage_restore(bool was_noted);

#endif
