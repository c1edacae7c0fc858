/* NumPy's npz: a zip archive of npy files. Each is streamed, so that its checksum is verified. */
#include "formats/blame.h"
#include "formats/format.h"
#include "formats/npy.h"
#include "formats/zip.h"

struct npz {
    struct zip directory;
    struct buffer entries; /* a struct zip_entry for each member */
    struct zip_member member;
};

static bool is_empty_archive(const struct source *source)
{
    return source_starts_with(source, "PK\5\6", 4);
}

static bool recognises(const struct source *source, const struct reading *reading)
{
    (void)reading;
    return source_starts_with(source, "PK\3\4", 4) || is_empty_archive(source);
}

static bool remove_suffix(char *name, const char *suffix)
{
    size_t length = strlen(name);
    if (length < strlen(suffix) || strcmp(name + length - strlen(suffix), suffix) != 0)
        return false;
    name[length - strlen(suffix)] = '\0';
    return true;
}

static const struct zip_entry *entry_of(const struct npz *npz, const struct array *array)
{
    return (const struct zip_entry *)npz->entries.data + array->member;
}

static anyn_status begin_array(struct array_file *file, struct array *array)
{
    struct npz *npz = file->state;
    TRY(blame(array->name, zip_member_open(&npz->member, &file->source, entry_of(npz, array))));
    array->source = &npz->member.content;
    array->source->part = array->name;
    return ANYN_OK;
}

static anyn_status end_array(struct array_file *file, struct array *array)
{
    const struct npz *npz = file->state;
    TRY(blame(array->name, array_check_fills(array)));
    return blame(array->name, zip_member_verify(&npz->member));
}

static anyn_status describe_member(const struct npz *npz, struct array *array, bool named_npy,
                                   const struct reading *reading)
{
    if (npy_format.recognises(array->source, reading)) {
        TRY(npy_describe(array, reading));
    } else if (named_npy) {
        return FAIL(ANYN_INVALID, "does not start as an npy file does");
    } else {
        array->not_numbers = "zipped data that is not npy";
        array->dtype = ANYN_U8;
        array->count = UNKNOWN_SIZE;
    }
    return array_check_ends_at(array, entry_of(npz, array)->size);
}

static anyn_status list_member(struct array_file *file, size_t member,
                               const struct reading *reading)
{
    struct npz *npz = file->state;
    char *name = npz->directory.name;
    struct zip_entry entry;
    TRY(zip_next_entry(&npz->directory, &entry));
    TRY(buffer_append(&npz->entries, &entry, sizeof entry));
    bool is_folder = entry.size == 0 && remove_suffix(name, "/");
    if (is_folder)
        return ANYN_OK;

    bool named_npy = remove_suffix(name, ".npy");
    struct array *array;
    TRY(array_file_add(file, name, &array));
    array->member = member;
    if (!reading_wants(reading, name))
        return ANYN_OK;
    TRY(begin_array(file, array));
    return blame(name, describe_member(npz, array, named_npy, reading));
}

static anyn_status list_arrays(struct array_file *file, const struct reading *reading)
{
    if (is_empty_archive(&file->source))
        return ANYN_OK; /* which minizip would call damaged */
    TRY(array_file_make_state(file, sizeof(struct npz)));
    struct npz *npz = file->state;
    TRY(zip_open(&npz->directory, &file->source));
    if (npz->directory.entry_count > MAX_FILE_ARRAYS) /* a smaller claim earns no memory */
        return array_file_reserve(file, npz->directory.entry_count);
    for (size_t member = 0; member < npz->directory.entry_count; member++)
        TRY(list_member(file, member, reading));
    return ANYN_OK;
}

static void free_state(void *state)
{
    struct npz *npz = state;
    zip_close(&npz->directory);
    zip_member_free(&npz->member);
    free(npz->entries.data);
}

const struct format npz_format = {
    .recognises = recognises,
    .list_arrays = list_arrays,
    .begin_array = begin_array,
    .end_array = end_array,
    .free_state = free_state,
};
