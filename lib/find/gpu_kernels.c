/* Loads and launches find's kernels. */
#include "find/gpu_search.h"

extern const char find_layout_fatbin[], find_bounds_fatbin[], find_transforms_fatbin[];
extern const char find_scores_32_fatbin[], find_scores_64_fatbin[], find_picks_fatbin[];
extern const char find_fold_fatbin[];

static struct module layout = {find_layout_fatbin, NULL};
static struct module fold = {find_fold_fatbin, NULL};
static struct module bounds = {find_bounds_fatbin, NULL};
static struct module transforms = {find_transforms_fatbin, NULL};
static struct module scores_32 = {find_scores_32_fatbin, NULL};
static struct module scores_64 = {find_scores_64_fatbin, NULL};
static struct module picks = {find_picks_fatbin, NULL};

#ifdef HAS_HOPPER_KERNELS
extern const char find_hopper_fatbin[];
static struct module hopper = {find_hopper_fatbin, NULL};
#else
static struct module hopper;
#endif

static const struct {
    struct module *module;
    const char *name;
    unsigned threads;
} kernels[FIND_KERNELS] = {
    [LAY] = {&layout, "find_lay", FIND_THREADS},
    [FOLD] = {&fold, "find_fold", FIND_THREADS},
    [UNFOLD] = {&fold, "find_unfold", FIND_THREADS},
    [STRIPS] = {&bounds, "find_strips", FIND_THREADS},
    [BOXES] = {&bounds, "find_boxes", FIND_THREADS},
    [PATCHES] = {&bounds, "find_patches", PATCH_THREADS},
    [BOUNDS] = {&bounds, "find_bounds", FIND_THREADS},
    [TWIDDLES] = {&transforms, "find_twiddles", TRANSFORM_THREADS},
    [ROWS_FORWARD] = {&transforms, "find_rows_forward", TRANSFORM_THREADS},
    [COLUMNS_BOTH_WAYS] = {&transforms, "find_columns", TRANSFORM_THREADS},
    [ROWS_BACKWARD] = {&transforms, "find_rows_backward", TRANSFORM_THREADS},
    [OPAQUE_32] = {&scores_32, "find_opaque", FIND_THREADS},
    [DIRECT_32] = {&scores_32, "find_direct", FIND_THREADS},
    [DIRECT_64] = {&scores_64, "find_direct", FIND_THREADS},
    [EDGES_32] = {&scores_32, "find_edges", FIND_THREADS},
    [EDGES_64] = {&scores_64, "find_edges", FIND_THREADS},
    [TRANSFORMED_32] = {&scores_32, "find_transformed", FIND_THREADS},
    [TRANSFORMED_64] = {&scores_64, "find_transformed", FIND_THREADS},
    [SAD_32] = {&scores_32, "find_sad", FIND_THREADS},
    [SAD_64] = {&scores_64, "find_sad", FIND_THREADS},
    [EQUAL_32] = {&scores_32, "find_equal", FIND_THREADS},
    [BEST] = {&picks, "find_best", PICK_THREADS},
    [PICKS] = {&picks, "find_picks", PICK_THREADS},
    [EQUAL_PIXELS] = {&picks, "find_equal_pixels", FIND_THREADS},
    [HOPPER_CORRELATIONS] = {&hopper, "find_correlations", FIND_THREADS},
};

static struct kernel_cache caches[FIND_KERNELS];

anyn_status search_kernel(const struct kernel **kernel, const struct visit *visit,
                          enum find_kernel which)
{
    return kernel_find(kernel, visit, &caches[which], kernels[which].module, kernels[which].name,
                       kernels[which].threads);
}

bool is_hopper(const struct kernel *any)
{
    return hopper.fatbin && any->capability == 90;
}

anyn_status search_launch(const struct gpu_search *search, enum find_kernel which, uint64_t blocks,
                          void *argument)
{
    const struct kernel *kernel;
    TRY(search_kernel(&kernel, &search->visit, which));
    return kernel_launch(kernel, &search->visit, blocks, argument);
}

anyn_status search_fill(const struct gpu_search *search, void *memory, uint8_t byte, size_t bytes)
{
    return driver_status(
        driver.cuMemsetD8Async((CUdeviceptr)memory, byte, bytes, search->visit.stream),
        "clear GPU memory");
}

anyn_status find_warm_up(int device)
{
    const struct kernel *kernel;
    struct visit visit;
    TRY(visit_begin(&visit, device, NULL));
    anyn_status status = search_kernel(&kernel, &visit, LAY);
    int count = status == ANYN_OK && is_hopper(kernel) ? FIND_KERNELS : HOPPER_CORRELATIONS;
    for (int which = 0; which < count && status == ANYN_OK; which++)
        status = search_kernel(&kernel, &visit, which);
    return visit_end(&visit, status);
}

bool find_is_warm(int device)
{
    return caches[LAY].on[gpu_ordinal(device)].epoch != 0;
}
