/* What a format provides. To add one, write its file and name it in the table in file.c. */
#ifndef ANYN_FORMATS_FORMAT_H
#define ANYN_FORMATS_FORMAT_H

#include "formats/file.h"

struct format {
    /* Judges by source->head. */
    bool (*recognises)(const struct source *source, const struct reading *reading);

    /* Reads the header, and calls array_file_add for each array. */
    anyn_status (*list_arrays)(struct array_file *file, const struct reading *reading);

    /* Checks the arrays against the size of the source: before any is read if the size is known by
     * then, and again afterwards. */
    anyn_status (*check_size)(struct array_file *file);
};

extern const struct format npy_format, raw_format;

/* Once this has succeeded, the file owns the array's name. */
anyn_status array_file_add(struct array_file *file, const struct array *array);

/* The check_size of a format whose last array ends the file. */
anyn_status check_last_array_fills(struct array_file *file);

#endif
