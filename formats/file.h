/* A file of any format, as a list of arrays. Messages give the cause; the caller names the file.
 *
 *     array_file_open
 *         array_begin, array_read..., array_end        for any of its arrays
 *     array_file_finish
 *     array_file_free
 *
 * Files share nothing, so two can be read side by side. */
#ifndef ANYN_FORMATS_FILE_H
#define ANYN_FORMATS_FILE_H

#include "formats/reading.h"

/* Lines of a table that an option left out. Blank ones do not count. */
struct omission {
    uint64_t count, first_line;
    char first_text[72]; /* the start of that line */
};
enum { SKIPPED_LINES, TOTALS_ROW, OMISSIONS };

static inline const char *omission_option(int kind)
{
    return kind == SKIPPED_LINES ? "skip-lines" : "totals";
}

/* Its arrays point into it, so it must not be moved. */
struct array_file {
    const struct format *format;
    void *state; /* the format's own */
    char *path;  /* for a folder, that of the checkpoint in it */
    struct source source;
    struct array *arrays; /* in the order in which a pipe must be read */
    size_t array_count, array_capacity;
    size_t unwanted_count;    /* more that follow them, which the reading does not want */
    bool is_listed_elsewhere; /* by a supplier, so the format has no more part to play */

    /* Of a table. */
    uint64_t header_line; /* from 1; 0 if it has none */
    struct omission omissions[OMISSIONS];
};

/* Tells the format from the content, and lists the arrays that the reading wants: at least one, and
 * no two of one name. Free the file even if this fails. */
anyn_status array_file_open(struct array_file *file, const char *path,
                            const struct reading *reading);

/* The steps of array_file_open, for a caller that judges several files together. The first never
 * waits, and only the listing can take long. */
anyn_status array_file_connect(struct array_file *file, const char *path,
                               const struct reading *reading);
anyn_status array_file_recognise(struct array_file *file, const struct reading *reading);
anyn_status array_file_list(struct array_file *file, const struct reading *reading);
anyn_status array_file_check_agrees(const struct array_file *file, const struct reading *reading);

/* A bit for each pattern that matches one of its arrays. The check takes those of all the files,
 * and lists this one's names if a pattern has none. */
uint64_t array_file_matches(const struct array_file *file, const struct selection *selection);
anyn_status array_file_check_matches(const struct array_file *file,
                                     const struct selection *selection, uint64_t matches);

/* Fails if the path leads to the file, or to one of its shards. */
anyn_status array_file_check_spared(const struct array_file *file, const char *output);

/* For a file that has been listed: whether it is raw, or has a type that NumPy cannot name. */
bool array_file_needs_dtype(const struct array_file *file);

/* Whether its numbers are one array with no name. A table may have columns of text beside that. */
static inline bool array_file_is_unnamed(const struct array_file *file)
{
    return !file->arrays[0].name;
}

/* For a file that has been recognised. A table is listed on every thread. */
bool array_file_is_table(const struct array_file *file);
bool array_file_is_raw(const struct array_file *file);

/* Likewise: whether it has a short header or none, which is read at once and by no library. */
bool array_file_is_plain(const struct array_file *file);

/* Lets a pipe's arrays be read in any order, through a temporary file, before any has been read. */
anyn_status array_file_make_seekable(struct array_file *file);

/* A streamed array is read between these, and one at a time. Others need neither, and may be read
 * by many threads at once. */
anyn_status array_begin(struct array_file *file, struct array *array);
anyn_status array_end(struct array_file *file, struct array *array);

/* Says what is wrong with a stream that has ended too soon. */
anyn_status array_file_check_size(struct array_file *file);

/* Ends the reading. What was read from a stream can be trusted only once this has succeeded. The
 * list of arrays stays, with every shape known. */
anyn_status array_file_finish(struct array_file *file);

/* The same for a file whose array has an open end, which may never come. It is read to one element
 * past `count`; if it goes on, the array is marked as longer than that count. */
anyn_status array_file_finish_within(struct array_file *file, uint64_t count);

void array_file_free(struct array_file *file);

#endif
