/* What a format provides. To add one, write its file and name it in file.c: in the table,
 * and in the message for a file that no format recognises. */
#ifndef ANYN_FORMATS_FORMAT_H
#define ANYN_FORMATS_FORMAT_H

#include "formats/file.h"

/* The most that is held whole: an image's file, its samples, or a table's text. */
#define MAX_HELD_BYTES (UINT64_C(8) << 30)

enum { MAX_FILE_ARRAYS = 1 << 20 }; /* the largest mixtures of experts have some 200,000 */

/* All but the first two may be NULL. */
struct format {
    /* Judges by source->head. */
    bool (*recognises)(const struct source *source, const struct reading *reading);

    /* Calls array_file_add for each array. One that is not wanted needs only its name. */
    anyn_status (*list_arrays)(struct array_file *file, const struct reading *reading);

    /* Checks the arrays against the size of the source: before any is read if the size is known by
     * then, and again afterwards. */
    anyn_status (*check_size)(struct array_file *file);

    /* For arrays that take turns with one source. */
    anyn_status (*begin_array)(struct array_file *file, struct array *array);
    anyn_status (*end_array)(struct array_file *file, struct array *array);

    void (*free_state)(void *state);
};

extern const struct format npy_format, npz_format, safetensors_format, checkpoint_format,
    png_format, jpeg_format, tiff_format, pnm_format, pfm_format, table_format, raw_format;

/* Adds an array that is zeros but for a copy of `name`, for the caller to fill in before the next
 * is added. The file owns whatever is put in it. */
anyn_status array_file_add(struct array_file *file, const char *name, struct array **array);

/* Makes room for `count` arrays in all, or refuses so many before any work is spent on them. */
anyn_status array_file_reserve(struct array_file *file, size_t count);

/* Gives the file a state of `bytes` zeros. */
anyn_status array_file_make_state(struct array_file *file, size_t bytes);

/* The check_size of a format with one array, which ends the file. */
anyn_status check_only_array_fills(struct array_file *file);

#endif
