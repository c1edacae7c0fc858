/* A checkpoint in shards: safetensors files, and an index beside them that says which has what.
 *
 *     {"weight_map": {"head.bias": "model-00001-of-00002.safetensors", ...}} */
#include "formats/checkpoint.h"

#include "formats/blame.h"
#include "formats/format.h"
#include "formats/json_text.h"
#include "formats/safetensors.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

struct shard {
    struct shard *next;
    struct source source;
};

/* A line of the index. */
struct entry {
    const char *tensor, *shard;
    bool is_found;
};

struct checkpoint {
    json_object *index; /* which holds the names */
    struct entry *entries;
    struct entry **by_tensor;
    size_t entry_count;
    struct shard *shards;
};

static anyn_status join_path(char **path, const char *folder, size_t folder_bytes, const char *name)
{
    if (asprintf(path, "%.*s/%s", (int)folder_bytes, folder, name) >= 0)
        return ANYN_OK;
    *path = NULL;
    return out_of_memory();
}

static anyn_status find_only_match(DIR *listing, const char *folder, const char *pattern,
                                   char **file)
{
    rewinddir(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) != 0)
            continue;
        if (*file)
            return FAIL(ANYN_INVALID, "is a folder with more than one %s; name the file to read",
                        pattern);
        TRY(join_path(file, folder, strlen(folder), entry->d_name));
    }
    return ANYN_OK;
}

static anyn_status find_checkpoint(DIR *listing, const char *folder, char **file)
{
    /* A model may have an index of pickled shards as well, or be too small to need one at all. */
    static const char *const patterns[] = {"*.safetensors.index.json", "*.index.json",
                                           "*.safetensors"};
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns && !*file; i++)
        TRY(find_only_match(listing, folder, patterns[i], file));
    if (!*file)
        return FAIL(ANYN_INVALID, "is a folder with no .index.json or .safetensors file");
    return ANYN_OK;
}

anyn_status checkpoint_resolve(const char *path, char **file)
{
    *file = NULL;
    DIR *listing = is_standard_input(path) ? NULL : opendir(path);
    if (!listing) {
        *file = strdup(path);
        return *file ? ANYN_OK : out_of_memory();
    }
    anyn_status status = find_checkpoint(listing, path, file);
    closedir(listing);
    return status;
}

static bool recognises(const struct source *source, const struct reading *reading)
{
    return !reading->header && source_starts_with(source, "{", 1) &&
           table_format.recognises(source, reading);
}

/* A shard may be a link, since a model cache is made of them. The folders on the way to it, whose
 * names start at `name` within `path`, may not. */
static bool stays_in_folder(char *path, char *name)
{
    bool stays = name[0] != '/' && strncmp(name, "../", 3) != 0 && !strstr(name, "/../");
    for (char *slash = name; stays && (slash = strchr(slash, '/')); *slash++ = '/') {
        struct stat facts;
        *slash = '\0';
        stays = lstat(path, &facts) != 0 || !S_ISLNK(facts.st_mode);
    }
    return stays;
}

static anyn_status open_path(struct source *source, char *path, const char *name)
{
    struct stat facts;
    if (!stays_in_folder(path, path + strlen(path) - strlen(name)))
        return FAIL(ANYN_INVALID, "an index may not point outside its folder");
    /* Opening a pipe would wait for ever. */
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return FAIL(ANYN_INVALID, "is not a regular file");
    return source_open(source, path);
}

static anyn_status open_shard(struct source *source, const char *index_path, const char *name)
{
    const char *slash = strrchr(index_path, '/');
    char *path;
    TRY(join_path(&path, slash ? index_path : ".", slash ? slash - index_path : 1, name));
    anyn_status status = open_path(source, path, name);
    free(path);
    source->part = name;
    return status;
}

static int compare_tensors(const void *a, const void *b)
{
    return strcmp((*(struct entry *const *)a)->tensor, (*(struct entry *const *)b)->tensor);
}

/* Refusing a tensor's second copy at once keeps a shard with many paths from being read by each. */
static anyn_status mark_found(struct checkpoint *checkpoint, const char *tensor, const char *shard)
{
    struct entry *key = &(struct entry){.tensor = tensor};
    struct entry **entry = bsearch(&key, checkpoint->by_tensor, checkpoint->entry_count,
                                   sizeof(struct entry *), compare_tensors);
    if (!entry)
        return ANYN_OK;
    if ((*entry)->is_found)
        return FAIL(ANYN_INVALID, "makes two arrays named '%s', with the one in %s", tensor,
                    (*entry)->shard);
    (*entry)->is_found = strcmp((*entry)->shard, shard) == 0;
    return ANYN_OK;
}

static anyn_status add_shard(struct array_file *file, const struct entry *entry)
{
    struct checkpoint *checkpoint = file->state;
    struct shard *shard = malloc(sizeof *shard);
    if (!shard)
        return out_of_memory();
    *shard = (struct shard){.next = checkpoint->shards, .source.descriptor = -1};
    checkpoint->shards = shard;

    size_t first = file->array_count;
    uint64_t size;
    TRY(open_shard(&shard->source, file->path, entry->shard));
    TRY(safetensors_list(file, &shard->source, &size));
    TRY(safetensors_check_size(&shard->source, size));
    size_t at = first;
    while (at < file->array_count && strcmp(file->arrays[at].name, entry->tensor) != 0)
        at++;
    if (at == file->array_count)
        return FAIL(ANYN_INVALID, "lacks '%s', which the index puts there", entry->tensor);
    for (size_t i = first; i < file->array_count; i++)
        TRY(mark_found(checkpoint, file->arrays[i].name, entry->shard));
    return ANYN_OK;
}

static anyn_status read_index(struct source *source, json_object **index)
{
    struct buffer text = {0};
    anyn_status status = source_load_whole(source, MAX_JSON_BYTES, "a checkpoint's index", &text);
    if (status == ANYN_OK)
        status = json_parse_object(&text, MAX_FILE_ARRAYS,
                                   "it starts like a checkpoint's index, but", index);
    free(text.data);
    return status;
}

static anyn_status read_entries(struct checkpoint *checkpoint, const json_object *weight_map,
                                size_t count)
{
    checkpoint->entries = calloc(count, sizeof(struct entry));
    checkpoint->by_tensor = calloc(count, sizeof(struct entry *));
    if (!checkpoint->entries || !checkpoint->by_tensor)
        return out_of_memory();
    struct lh_entry *line = json_first_member(weight_map);
    for (size_t i = 0; i < count; i++, line = line->next) {
        const char *tensor = lh_entry_k(line);
        if (!libjson.json_object_is_type(lh_entry_v(line), json_type_string))
            return FAIL(ANYN_INVALID, "names no file for '%s'", tensor);
        checkpoint->entries[i] =
            (struct entry){tensor, libjson.json_object_get_string(lh_entry_v(line)), false};
        checkpoint->by_tensor[i] = &checkpoint->entries[i];
    }
    checkpoint->entry_count = count;
    qsort(checkpoint->by_tensor, count, sizeof(struct entry *), compare_tensors);
    return ANYN_OK;
}

static anyn_status list_arrays(struct array_file *file, const struct reading *reading)
{
    (void)reading;
    TRY(array_file_make_state(file, sizeof(struct checkpoint)));
    struct checkpoint *checkpoint = file->state;
    TRY(read_index(&file->source, &checkpoint->index));
    const json_object *weight_map = json_member(checkpoint->index, "weight_map", json_type_object);
    if (!weight_map)
        return FAIL(ANYN_INVALID, "is JSON, but not a checkpoint's index: it has no 'weight_map'");
    size_t count = libjson.json_object_object_length(weight_map);
    if (count == 0)
        return ANYN_OK;
    TRY(array_file_reserve(file, count));
    TRY(read_entries(checkpoint, weight_map, count));
    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = &checkpoint->entries[i];
        if (!entry->is_found)
            TRY(blame(entry->shard, add_shard(file, entry)));
    }
    return ANYN_OK;
}

static void free_state(void *state)
{
    struct checkpoint *checkpoint = state;
    while (checkpoint->shards) {
        struct shard *shard = checkpoint->shards;
        checkpoint->shards = shard->next;
        source_close(&shard->source);
        free(shard);
    }
    free(checkpoint->entries);
    free(checkpoint->by_tensor);
    json_release(checkpoint->index);
}

const struct format checkpoint_format = {
    .recognises = recognises, .list_arrays = list_arrays, .free_state = free_state};
