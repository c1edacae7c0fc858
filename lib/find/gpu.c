/* A search on the GPU: lay out the two images, and then score all the tiles of a map, or those that
 * the choice of matches asks for. */
#include "find/gpu_search.h"

enum {
    MOST_LAYING_BLOCKS = 1024,
    /* Of an overlay. With one block, its sums need not be cleared first. */
    WORDS_FOR_ONE_BLOCK = 4 * FIND_THREADS,
};

/* ---- The scene ----------------------------------------------------------------------------- */

static anyn_status bring(anyn_image *image, const struct gpu_search *search, int array,
                         const char *what)
{
    const struct placement *placement = &search->job->placement;
    void *copy = search->copies[array];
    void *lowest;
    if (!copy)
        return visit_reach(&lowest, &search->visit, &placement->memories[array], what);
    if (!needs_staging(placement, array) || image->pitch != (int64_t)row_bytes(image))
        return image_move(image, copy, placement);
    const void *rows = image->data;
    image->data = copy;
    return staging_upload(copy, rows, bytes_of_image(image).bytes, search->scratch, placement,
                          &search->visit);
}

static anyn_status lay(struct gpu_search *search, bool with_sample, bool with_image)
{
    const struct scene *scene = &search->scene;
    struct lay_launch launch = {*scene, 0};
    uint64_t words = scene->overlay.stride;
    if (with_sample)
        launch.sample_blocks = words <= WORDS_FOR_ONE_BLOCK
                                   ? 1
                                   : min_u64(divide_up(words, FIND_THREADS), MOST_LAYING_BLOCKS);
    if (launch.sample_blocks > 1)
        TRY(search_fill(search, scene->sums, 0, sizeof *scene->sums));
    uint64_t image_blocks =
        divide_up(scene->planes.columns, LAID_COLUMNS) * (scene->planes.rows / BAND_ROWS);
    return search_launch(search, LAY, launch.sample_blocks + (with_image ? image_blocks : 0),
                         &launch);
}

/* Whether any pixel is transparent decides what planes the image needs. */
static anyn_status lay_in_turn(struct gpu_search *search)
{
    struct sample_sums *sums = (void *)search->answers;
    TRY(lay(search, true, false));
    TRY_DRIVER(cuMemcpyAsync((CUdeviceptr)sums, (CUdeviceptr)search->scene.sums, sizeof *sums,
                             search->visit.stream),
               "fetch the sample's sums from the GPU");
    TRY(visit_wait(&search->visit));
    TRY(find_set_pixels(search->job, sums->pixels));
    if (sums->pixels == area_of(&search->scene.sample))
        search->scene.planes.squares = 0;
    /* Under a mask, transforms take all the terms straight from the pixels. */
    bool is_unread = correlations_in(&search->scene) != 1 && isfinite(search->transforms.cycles) &&
                     search->bounding.patches_across == 0;
    return is_unread ? ANYN_OK : lay(search, false, true);
}

static anyn_status fold_if_planned(struct gpu_search *search)
{
    struct scene *scene = &search->scene;
    if (search->fold.breadth == 0) {
        scene->sample = search->given.sample;
        scene->image = search->given.image;
        return ANYN_OK;
    }
    return search_launch(
        search, FOLD, (uint64_t)folding_blocks(&scene->sample) + folding_blocks(&scene->image),
        &(struct fold_launch){.fold = search->fold, .given = search->given, .folded = *scene});
}

static anyn_status lay_out(struct gpu_search *search)
{
    const struct scene *scene = &search->scene;
    TRY(bring(&search->given.sample, search, SAMPLE_ARRAY, "the sample"));
    TRY(bring(&search->given.image, search, IMAGE_ARRAY, "the image"));
    TRY(fold_if_planned(search));
    if (scene->sample.has_alpha)
        return lay_in_turn(search);
    TRY(find_set_pixels(search->job, area_of(&scene->sample)));
    return lay(search, true, true);
}

/* ---- The call ------------------------------------------------------------------------------ */

static anyn_status fill_map(struct gpu_search *search)
{
    struct find_job *job = search->job;
    struct score_launch launch = {.map = search->map, .map_dtype = job->map_dtype};
    if (!search->map)
        TRY(visit_reach(&launch.map, &search->visit, &job->placement.memories[MAP_ARRAY],
                        "`scores`"));
    TRY(score_all_tiles(search, launch));
    TRY(search_wait(search));
    if (!search->map)
        return ANYN_OK;
    return staging_download(job->map, search->map, map_bytes(job), search->scratch, &job->placement,
                            &search->visit);
}

static anyn_status run(struct gpu_search *search)
{
    TRY(staging_buffer(&search->questions, search->scratch, &search->visit, 0));
    TRY(staging_buffer(&search->answers, search->scratch, &search->visit, 1));
    TRY(lay_out(search));
    if (search->job->map)
        return fill_map(search);
    return search->job->capacity == 0 ? visit_wait(&search->visit) : find_matches(search);
}

static anyn_status run_with_memory(struct gpu_search *search)
{
    struct spare memory;
    TRY(search_kernel(&search->any, &search->visit, LAY));
    TRY(spare_borrow(&memory, search_arrange(search, NULL), search->visit.device));
    search_arrange(search, (void *)memory.memory.data);
    anyn_status status = run(search);
    spare_return(memory, status);
    return status;
}

anyn_status find_on_gpu(struct find_job *job)
{
    struct gpu_search search = {.job = job};
    TRY(visit_begin_blocking(&search.visit, job->placement.device, job->placement.stream));
    anyn_status status = scratch_borrow(&search.scratch, &search.visit);
    if (status == ANYN_OK)
        status = scratch_return(search.scratch, &search.visit, run_with_memory(&search));
    return visit_end(&search.visit, status);
}
