#include "formats/file.h"

#include "core/shared.h"
#include "formats/blame.h"
#include "formats/checkpoint.h"
#include "formats/format.h"
#include "formats/supplier.h"

#include <errno.h>
#include <stdio.h>

/* The first that recognises a file reads it, so those with no signature come last. */
static const struct format *const formats[] = {
    &npy_format, &npz_format, &safetensors_format, &png_format,   &jpeg_format, &tiff_format,
    &pnm_format, &pfm_format, &checkpoint_format,  &table_format, &raw_format,  NULL};

static anyn_status choose_format(struct array_file *file, const struct reading *reading)
{
    for (const struct format *const *format = formats; *format; format++) {
        if ((*format)->recognises(&file->source, reading)) {
            file->format = *format;
            return ANYN_OK;
        }
    }
    if (file->source.size == 0)
        return FAIL(ANYN_INVALID, "is empty");
    return FAIL(
        ANYN_INVALID,
        "is not in a format that anyn reads: npy, npz, safetensors, PNG, JPEG, TIFF, PNM, "
        "PFM or a table of text; if it is raw numbers, give their type, such as --dtype f32");
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static anyn_status check_names_differ(const struct array_file *file, const struct reading *reading)
{
    const char **names = calloc(file->array_count, sizeof *names);
    if (!names)
        return out_of_memory();
    size_t count = 0;
    for (size_t i = 0; i < file->array_count; i++)
        if (file->arrays[i].name && reading_wants(reading, file->arrays[i].name))
            names[count++] = file->arrays[i].name;
    qsort(names, count, sizeof *names, compare_names);
    anyn_status status = ANYN_OK;
    for (size_t i = 1; i < count && status == ANYN_OK; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            status = FAIL(ANYN_INVALID, "has two arrays named '%s'", names[i]);
    free(names);
    return status;
}

uint64_t array_file_matches(const struct array_file *file, const struct selection *selection)
{
    uint64_t matches = 0;
    for (size_t i = 0; i < file->array_count; i++)
        matches |= selection_matches(selection, file->arrays[i].name);
    return matches;
}

static anyn_status refuse_pattern(const struct array_file *file, const char *pattern)
{
    enum { NAMES_SHOWN = 6 };
    if (array_file_is_unnamed(file))
        return FAIL(ANYN_INVALID, "its array has no name for --array to choose by");
    size_t count = file->array_count + file->unwanted_count;
    set_message("has no array '%.100s' for --array to choose; it has", pattern);
    for (size_t i = 0; i < count && i < NAMES_SHOWN; i++)
        set_message("%s%s '%.60s'", anyn_message(), i ? "," : "", file->arrays[i].name);
    if (count > NAMES_SHOWN)
        set_message("%s and %zu more", anyn_message(), count - NAMES_SHOWN);
    return ANYN_INVALID;
}

anyn_status array_file_check_matches(const struct array_file *file,
                                     const struct selection *selection, uint64_t matches)
{
    for (int i = 0; i < selection->count; i++)
        if ((matches >> i & 1) == 0)
            return refuse_pattern(file, selection->patterns[i]);
    return ANYN_OK;
}

anyn_status array_file_check_spared(const struct array_file *file, const char *output)
{
    struct stat facts;
    if (stat(output, &facts) != 0)
        return ANYN_OK;
    const struct source *latest = &file->source;
    bool is_input = source_is_file(latest, &facts);
    for (size_t i = 0; i < file->array_count + file->unwanted_count; i++) {
        const struct source *source = file->arrays[i].source;
        if (source && source != latest) {
            is_input |= source_is_file(source, &facts);
            latest = source;
        }
    }
    return is_input ? FAIL(ANYN_INVALID, "is an input; give the output another name") : ANYN_OK;
}

static void keep_wanted(struct array_file *file, const struct reading *reading)
{
    if (reading->arrays.count == 0)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < file->array_count; i++) {
        if (reading_wants(reading, file->arrays[i].name)) {
            struct array wanted = file->arrays[i];
            file->arrays[i] = file->arrays[kept];
            file->arrays[kept++] = wanted;
        }
    }
    file->unwanted_count = file->array_count - kept;
    file->array_count = kept;
}

/* One array that agrees is enough: --dtype may be there for the bf16 member of an npz. */
anyn_status array_file_check_agrees(const struct array_file *file, const struct reading *reading)
{
    anyn_status status = ANYN_OK;
    for (size_t i = 0; i < file->array_count; i++) {
        const struct array *array = &file->arrays[i];
        if (array->not_numbers)
            continue;
        status = blame(array->name, reading_check_agrees(reading, array));
        if (status == ANYN_OK)
            break;
    }
    return status;
}

static const struct format *reader_of(const struct array_file *file)
{
    static const struct format none;
    return file->is_listed_elsewhere ? &none : file->format;
}

anyn_status array_file_check_size(struct array_file *file)
{
    return reader_of(file)->check_size ? file->format->check_size(file) : ANYN_OK;
}

anyn_status array_file_connect(struct array_file *file, const char *path,
                               const struct reading *reading)
{
    *file = (struct array_file){.source.descriptor = -1};
    if (reading->supplier) {
        file->path = strdup(path);
        return file->path ? reading->supplier->connect(reading->supplier, path, &file->source)
                          : out_of_memory();
    }
    TRY(checkpoint_resolve(path, &file->path));
    return source_connect(&file->source, file->path);
}

anyn_status array_file_recognise(struct array_file *file, const struct reading *reading)
{
    TRY(source_start(&file->source));
    return choose_format(file, reading);
}

bool array_file_is_table(const struct array_file *file)
{
    return file->format == &table_format;
}

bool array_file_is_raw(const struct array_file *file)
{
    return file->format == &raw_format;
}

bool array_file_is_plain(const struct array_file *file)
{
    return file->format == &npy_format || array_file_is_raw(file);
}

bool array_file_needs_dtype(const struct array_file *file)
{
    bool is_numpy = file->format == &npy_format || file->format == &npz_format;
    for (size_t i = 0; is_numpy && i < file->array_count; i++) {
        anyn_dtype dtype = file->arrays[i].dtype;
        if (dtype == ANYN_BF16 || dtype == ANYN_F8_E4M3 || dtype == ANYN_F8_E5M2)
            return true;
    }
    return array_file_is_raw(file);
}

/* The formats' libraries fail in the same way for a damaged file as for want of memory. */
static anyn_status list_arrays(struct array_file *file, const struct reading *reading)
{
    errno = 0;
    anyn_status status = file->format->list_arrays(file, reading);
    return status == ANYN_INVALID && errno == ENOMEM ? out_of_memory() : status;
}

anyn_status array_file_list(struct array_file *file, const struct reading *reading)
{
    struct supplier *supplier = reading->supplier;
    TRY(supplier ? supplier->list(supplier, file, reading) : list_arrays(file, reading));
    if (file->array_count == 0)
        return FAIL(ANYN_INVALID, "holds no arrays");
    TRY(check_names_differ(file, reading));
    keep_wanted(file, reading);
    return file->source.size == UNKNOWN_SIZE ? ANYN_OK : array_file_check_size(file);
}

anyn_status array_file_open(struct array_file *file, const char *path,
                            const struct reading *reading)
{
    TRY(array_file_connect(file, path, reading));
    TRY(array_file_recognise(file, reading));
    TRY(array_file_list(file, reading));
    if (array_file_matches(file, &reading->arrays) == 0 || array_file_is_unnamed(file))
        TRY(array_file_check_matches(file, &reading->arrays, 0));
    return array_file_check_agrees(file, reading);
}

anyn_status array_file_make_seekable(struct array_file *file)
{
    TRY(source_make_seekable(&file->source));
    return array_file_check_size(file);
}

anyn_status array_begin(struct array_file *file, struct array *array)
{
    return reader_of(file)->begin_array ? file->format->begin_array(file, array) : ANYN_OK;
}

anyn_status array_end(struct array_file *file, struct array *array)
{
    return reader_of(file)->end_array ? file->format->end_array(file, array) : ANYN_OK;
}

/* Gives back all but the list, since a report on many files outlives their reading. */
static void release(struct array_file *file)
{
    if (file->state && file->format->free_state)
        file->format->free_state(file->state);
    free(file->state);
    file->state = NULL;
    source_close(&file->source);
    for (size_t i = 0; i < file->array_count + file->unwanted_count; i++) {
        free(file->arrays[i].held);
        file->arrays[i].held = NULL;
        file->arrays[i].source = NULL;
    }
}

anyn_status array_file_finish(struct array_file *file)
{
    TRY(array_file_check_size(file));
    release(file);
    return ANYN_OK;
}

anyn_status array_file_finish_within(struct array_file *file, uint64_t count)
{
    struct array *array = file->arrays;
    uint64_t size = anyn_dtype_size(array->dtype);
    TRY(source_look_for_end(&file->source,
                            array->offset + min_u64(count + 1, INT64_MAX / size) * size));
    if (file->source.size != UNKNOWN_SIZE)
        return array_file_finish(file);
    array->shape = (struct shape){1, {count}};
    array->is_longer = true;
    release(file);
    return ANYN_OK;
}

void array_file_free(struct array_file *file)
{
    release(file);
    for (size_t i = 0; i < file->array_count + file->unwanted_count; i++)
        array_free(&file->arrays[i]);
    free(file->arrays);
    free(file->path);
}

anyn_status array_file_reserve(struct array_file *file, size_t count)
{
    if (count > MAX_FILE_ARRAYS)
        return FAIL(ANYN_INVALID, "has more than the limit of %d arrays", MAX_FILE_ARRAYS);
    if (count <= file->array_capacity)
        return ANYN_OK;
    size_t capacity = min_u64(count + file->array_capacity, MAX_FILE_ARRAYS);
    struct array *arrays = reallocarray(file->arrays, capacity, sizeof *arrays);
    if (!arrays)
        return out_of_memory();
    file->arrays = arrays;
    file->array_capacity = capacity;
    return ANYN_OK;
}

anyn_status array_file_add(struct array_file *file, const char *name, struct array **array)
{
    TRY(array_file_reserve(file, file->array_count + 1));
    *array = &file->arrays[file->array_count++];
    **array = (struct array){.name = name ? strdup(name) : NULL};
    return name && !(*array)->name ? out_of_memory() : ANYN_OK;
}

anyn_status array_file_make_state(struct array_file *file, size_t bytes)
{
    file->state = calloc(1, bytes);
    return file->state ? ANYN_OK : out_of_memory();
}

anyn_status check_only_array_fills(struct array_file *file)
{
    return array_check_fills(file->arrays);
}
