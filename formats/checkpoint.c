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
    char name[];
};

struct checkpoint {
    struct buffer text;
    json_object *index;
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

static anyn_status open_path(struct shard *shard, char *path)
{
    struct stat facts;
    if (!stays_in_folder(path, path + strlen(path) - strlen(shard->name)))
        return FAIL(ANYN_INVALID, "an index may not point outside its folder");
    /* Opening a pipe would wait for ever. */
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return FAIL(ANYN_INVALID, "is not a regular file");
    return source_open(&shard->source, path);
}

static anyn_status open_shard(struct shard *shard, const char *index_path)
{
    const char *slash = strrchr(index_path, '/');
    char *path;
    TRY(join_path(&path, slash ? index_path : ".", slash ? slash - index_path : 1, shard->name));
    anyn_status status = open_path(shard, path);
    free(path);
    shard->source.part = shard->name;
    return status;
}

/* Lists the shard's tensors, and strikes out the index's entries that they bear out. */
static anyn_status add_shard(struct array_file *file, json_object *weight_map, const char *name)
{
    struct checkpoint *checkpoint = file->state;
    struct shard *shard = malloc(sizeof *shard + strlen(name) + 1);
    if (!shard)
        return out_of_memory();
    *shard = (struct shard){.next = checkpoint->shards, .source.descriptor = -1};
    memcpy(shard->name, name, strlen(name) + 1);
    checkpoint->shards = shard;

    size_t first = file->array_count;
    uint64_t size;
    TRY(open_shard(shard, file->path));
    TRY(safetensors_list(file, &shard->source, &size));
    for (size_t i = first; i < file->array_count; i++) {
        json_object *home = json_object_object_get(weight_map, file->arrays[i].name);
        if (home && strcmp(json_object_get_string(home), name) == 0)
            json_object_set_userdata(home, shard, NULL);
    }
    return safetensors_check_size(&shard->source, size);
}

static bool is_struck_out(json_object *home)
{
    return json_object_get_userdata(home) != NULL;
}

static anyn_status list_arrays(struct array_file *file, const struct reading *reading)
{
    (void)reading;
    TRY(array_file_make_state(file, sizeof(struct checkpoint)));
    struct checkpoint *checkpoint = file->state;
    TRY(source_load_whole(&file->source, MAX_JSON_BYTES, "a checkpoint's index",
                          &checkpoint->text));
    TRY(parse_json_object(&checkpoint->text, "it starts like a checkpoint's index, but",
                          &checkpoint->index));
    json_object *weight_map = json_object_object_get(checkpoint->index, "weight_map");
    if (!json_object_is_type(weight_map, json_type_object))
        return FAIL(ANYN_INVALID, "is JSON, but not a checkpoint's index: it has no 'weight_map'");

    json_object_object_foreach(weight_map, tensor, home)
    {
        if (!json_object_is_type(home, json_type_string))
            return blame(tensor, FAIL(ANYN_INVALID, "the index names no file for it"));
        const char *shard = json_object_get_string(home);
        if (!is_struck_out(home))
            TRY(blame(shard, add_shard(file, weight_map, shard)));
        if (!is_struck_out(home))
            return blame(shard,
                         FAIL(ANYN_INVALID, "lacks '%s', which the index puts there", tensor));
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
    json_object_put(checkpoint->index);
    free(checkpoint->text.data);
}

const struct format checkpoint_format = {
    .recognises = recognises, .list_arrays = list_arrays, .free_state = free_state};
