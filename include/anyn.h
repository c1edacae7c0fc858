/* anyn: exact answers about any number of elements, on the CPU or a CUDA GPU: min, max and sums,
 * comparisons, histograms, image search, element-wise operations, primes and launch geometry.
 *
 *     float best;
 *     if (anyn_max(x, n, &best) != ANYN_OK)      x may be host or device memory
 *         puts(anyn_message());
 *
 * The same input gives the same bits on every device, whatever the thread count, chunking,
 * alignment or floating-point mode. Every function is thread-safe, and none prints or exits.
 * A call that fails leaves its outputs as they were, unless its comment says otherwise.
 *
 * Link with -lanyn. Neither nvcc nor the CUDA runtime is needed. */
#ifndef ANYN_H
#define ANYN_H

#include <stddef.h>
#include <stdint.h>

#define ANYN_VERSION "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Status -------------------------------------------------------------------------------- */

/* These values never change. */
typedef enum anyn_status {
    ANYN_OK = 0,
    ANYN_INVALID = 1,    /* a bad argument */
    ANYN_EMPTY = 2,      /* too few values for the figure, such as the max of nothing */
    ANYN_OVERFLOW = 3,   /* the answer does not fit the output's type */
    ANYN_NO_MEMORY = 4,  /* on the host or the GPU */
    ANYN_NO_GPU = 5,     /* a GPU was asked for and none can be used */
    ANYN_GPU_FAILED = 6, /* any other error from the driver */
    ANYN_CANCELLED = 7   /* by one of the caller's own functions */
} anyn_status;

/* The cause of this thread's latest failure, valid until its next one. Never NULL. */
const char *anyn_message(void);

/* Makes a copy of `text`, up to 1,023 bytes of it, this thread's anyn_message. It is for libraries
 * that are built on anyn, so that their callers have one place to look for causes. */
void anyn_set_message(const char *text);

/* The version of the library in use, in the form of ANYN_VERSION. */
const char *anyn_version(void);

/* ---- Element types ------------------------------------------------------------------------- */

typedef enum anyn_dtype {
    ANYN_BOOL = 1, /* one byte; any value but 0 counts as 1 */
    ANYN_U8,
    ANYN_U16,
    ANYN_U32,
    ANYN_U64,
    ANYN_I8,
    ANYN_I16,
    ANYN_I32,
    ANYN_I64,
    ANYN_F16,
    ANYN_BF16,
    ANYN_F32,
    ANYN_F64,
    ANYN_F8_E4M3, /* the kind with no infinity */
    ANYN_F8_E5M2
} anyn_dtype;

/* Bytes in an element, and a name such as "f32". They give 0 and NULL for what is no type. */
size_t anyn_dtype_size(anyn_dtype dtype);
const char *anyn_dtype_name(anyn_dtype dtype);

/* ---- Devices and options ------------------------------------------------------------------- */

/* ANYN_AUTO works where the data is: device memory on its GPU, and host memory on the CPU. Only
 * image search and ranges of primes may choose a GPU unasked. */
#define ANYN_AUTO 0
#define ANYN_CPU (-1)
#define ANYN_GPU(ordinal) (1 + (ordinal))

/* Hears, on the calling thread and several times a second, what share of a long job is done, from 0
 * to 1. Anything but 0 cancels the job. */
typedef int anyn_progress(double done, void *context);

/* How primes are counted. By default, in whichever way is cheaper. */
enum { ANYN_SIEVE = 1, ANYN_COMBINATORIAL = 2 };

/* All zeros, or a NULL pointer, means the defaults. Start from `anyn_options options = {0}`.
 * A blocking call moves data between the host and its device as needed, but a GPU refuses another
 * GPU's memory. */
typedef struct anyn_options {
    int32_t device;   /* ANYN_AUTO, ANYN_CPU or ANYN_GPU(n) */
    uint32_t threads; /* the most CPU threads to use; 0 for all */
    void *stream; /* a cudaStream_t or CUstream to work in order with; NULL for the legacy one */
    uint32_t skip_nan;       /* leave NaNs out; by default one NaN makes every value NaN */
    uint32_t ddof;           /* the variance divides by the number of values less this */
    anyn_progress *progress; /* for primes, find, histograms, views and axes; may be NULL */
    void *progress_context;
    uint32_t count_method; /* 0, ANYN_SIEVE or ANYN_COMBINATORIAL */
    uint32_t reserved[11]; /* later options; must be zero */
} anyn_options;

/* ---- Reductions ---------------------------------------------------------------------------- */

/* The figures to compute, joined with |. They come from one pass. Min, max and their indices never
 * pay for a sum, nor a sum or mean for squares; other sets may cost as much as ANYN_STATS. */
enum {
    ANYN_MIN = 1 << 0,
    ANYN_MAX = 1 << 1,
    ANYN_ARGMIN = 1 << 2,
    ANYN_ARGMAX = 1 << 3,
    ANYN_SUM = 1 << 4,
    ANYN_MEAN = 1 << 5,
    ANYN_VARIANCE = 1 << 6,  /* and std */
    ANYN_NONFINITE = 1 << 7, /* nan_count, inf_count and first_nan */
    ANYN_STATS = (1 << 8) - 1
};

#define ANYN_NO_INDEX UINT64_MAX

/* An element, widened exactly: f for floats, i for signed integers, u for the rest. */
typedef union anyn_value {
    double f;
    int64_t i;
    uint64_t u;
} anyn_value;

/* high * 2^64 + low */
typedef struct anyn_int128 {
    uint64_t low;
    int64_t high;
} anyn_int128;

/* Figures that were not asked for, or are missing, are zero. */
typedef struct anyn_result {
    uint32_t missing; /* the figures asked for that have too few values to exist */
    int32_t device;   /* where the work ran: ANYN_CPU or ANYN_GPU(n); 0 from a partial */
    uint64_t count;   /* elements, NaNs included */

    /* -0 is below +0. The index is that of the first element that compares equal, so the two zeros
     * tie; when a NaN propagates, it is the first NaN's. */
    anyn_value min, max;
    uint64_t argmin, argmax;

    /* Each is the true value, rounded once to nearest. Nothing overflows on the way. */
    double sum, mean, variance, std;
    anyn_int128 sum_integer; /* for integer types */
    float sum_f32;
    uint32_t padding;

    uint64_t nan_count, inf_count;
    uint64_t first_nan; /* ANYN_NO_INDEX if there is none */
} anyn_result;

/* Reduces `count` elements at any address in host, pinned, managed or device memory, and returns
 * when `result` (host memory) holds the answer. ANYN_EMPTY means that result->missing is not zero;
 * the other figures are then filled in as usual. */
anyn_status anyn_reduce(const void *data, uint64_t count, anyn_dtype dtype, unsigned figures,
                        anyn_result *result, const anyn_options *options);

/* ---- One figure into a plain variable ------------------------------------------------------ */

/* These take the element type from the pointer `x`, and use the default options.
 *   min, max          `out` has the type of the elements
 *   argmin, argmax    a 32- or 64-bit integer
 *   sum               double or float; for integer elements, also a 32- or 64-bit integer
 *   mean, variance    double
 * An answer that does not fit an integer `out` is ANYN_OVERFLOW. */
#define anyn_min(x, n, out) ANYN_INTO(x, n, ANYN_MIN, out)
#define anyn_max(x, n, out) ANYN_INTO(x, n, ANYN_MAX, out)
#define anyn_argmin(x, n, out) ANYN_INTO(x, n, ANYN_ARGMIN, out)
#define anyn_argmax(x, n, out) ANYN_INTO(x, n, ANYN_ARGMAX, out)
#define anyn_sum(x, n, out) ANYN_INTO(x, n, ANYN_SUM, out)
#define anyn_mean(x, n, out) ANYN_INTO(x, n, ANYN_MEAN, out)
#define anyn_variance(x, n, out) ANYN_INTO(x, n, ANYN_VARIANCE, out)
#define anyn_minmax(x, n, min, max)                                                                \
    anyn_minmax_into(x, n, ANYN_DTYPE_OF(x), min, ANYN_DTYPE_OF(min), max, ANYN_DTYPE_OF(max))
#define anyn_stats(x, n, result) anyn_reduce(x, n, ANYN_DTYPE_OF(x), ANYN_STATS, result, NULL)

#define ANYN_INTO(x, n, figure, out)                                                               \
    anyn_reduce_into(x, n, ANYN_DTYPE_OF(x), figure, out, ANYN_DTYPE_OF(out))
anyn_status anyn_reduce_into(const void *data, uint64_t count, anyn_dtype dtype, unsigned figure,
                             void *out, anyn_dtype out_dtype);
anyn_status anyn_minmax_into(const void *data, uint64_t count, anyn_dtype dtype, void *min,
                             anyn_dtype min_dtype, void *max, anyn_dtype max_dtype);

/* ---- Asynchronous reductions --------------------------------------------------------------- */

/* A little GPU memory for calls that run one after another. Work that may overlap, on other
 * streams or in other graphs, needs a workspace each. It must outlive the work queued with it. */
typedef struct anyn_workspace anyn_workspace;
anyn_status anyn_workspace_create(anyn_workspace **workspace, int device);
anyn_status anyn_workspace_destroy(anyn_workspace *workspace);

/* Queues one kernel on options->stream and returns. `data` and `result` must be memory that the
 * workspace's GPU can reach: its own, managed or pinned. The call allocates nothing and never
 * synchronises, so a CUDA graph can capture it; only a kernel's first use, unless anyn_warm_up
 * came before, waits to load it. Read result->missing in place of ANYN_EMPTY. */
anyn_status anyn_reduce_async(const void *data, uint64_t count, anyn_dtype dtype, unsigned figures,
                              anyn_result *result, anyn_workspace *workspace,
                              const anyn_options *options);

/* ---- Reductions in chunks ------------------------------------------------------------------ */

/* The exact state of a reduction. It is plain data: copy it, or send it to another process that
 * runs the same version. Chunks may be added, and partials merged, in any order and grouping. One
 * partial must not be changed by two threads at once. */
typedef struct anyn_partial {
    uint64_t opaque[256];
} anyn_partial;

/* Fixes the type, the figures, and the options skip_nan and ddof. */
anyn_status anyn_partial_start(anyn_partial *partial, anyn_dtype dtype, unsigned figures,
                               const anyn_options *options);

/* Adds the elements that have indices `first` to `first + count - 1` in the whole array, working
 * where the options device, threads and stream say. */
anyn_status anyn_partial_add(anyn_partial *partial, const void *data, uint64_t count,
                             uint64_t first, const anyn_options *options);

/* The same for a chunk, in host memory, of an array stored in Fortran order: `first` counts in
 * storage order, and the result's indices count in the C order of `shape`. */
anyn_status anyn_partial_add_fortran(anyn_partial *partial, const void *data, uint64_t count,
                                     uint64_t first, const uint64_t *shape, int axes,
                                     const anyn_options *options);

/* Adds `other`, which was started in the same way, to `partial`. */
anyn_status anyn_partial_merge(anyn_partial *partial, const anyn_partial *other);

/* Gives what anyn_reduce would for everything added so far. More may be added afterwards. */
anyn_status anyn_partial_finish(const anyn_partial *partial, anyn_result *result);

/* ---- Comparing two arrays ------------------------------------------------------------------ */

enum {
    ANYN_AUTO_TOLERANCE = 1 << 0, /* rtol and atol suit the coarser type; leave them zero */
    ANYN_BITWISE = 1 << 1,        /* in one type, -0 differs from +0 and a NaN from other NaNs */
    ANYN_NAN_DIFFERS = 1 << 2,    /* a NaN matches nothing */
    ANYN_COUNT_ONLY = 1 << 3      /* report only `count` and `unequal`, which is quicker */
};

#define ANYN_MAX_AXES 64

/* How to compare `a` with the reference `b`. With only the types set, it is by exact value. A pair
 * also matches if |a - b| <= atol + rtol * |b|, or if it is within `ulps` steps of the coarser
 * type. A NaN matches only a NaN, and an infinity only itself. */
typedef struct anyn_comparison {
    anyn_dtype a_dtype, b_dtype;
    double rtol, atol;
    uint64_t ulps;
    uint32_t flags;
    int32_t axes;          /* of `shape`; 0 treats the arrays as flat */
    const uint64_t *shape; /* in C order and host memory; only the report's region needs it */
    uint64_t reserved[4];  /* must be zero */
} anyn_comparison;

typedef struct anyn_pair {
    uint64_t index; /* ANYN_NO_INDEX if there is no such pair */
    anyn_value a, b;
} anyn_pair;

typedef struct anyn_error {
    anyn_pair at; /* the first pair that has it */
    double error;
    anyn_int128 exact; /* the same unrounded: for ulps, and for |a - b| between integers */
} anyn_error;

typedef struct anyn_report {
    int32_t device; /* where the work ran: ANYN_CPU or ANYN_GPU(n); 0 from a partial */
    uint32_t padding;
    double rtol, atol; /* those that were applied */

    uint64_t count;
    uint64_t unequal;              /* pairs that an exact comparison would not match */
    uint64_t mismatches;           /* those of them that the tolerance does not excuse */
    uint64_t nonfinite_mismatches; /* those of them with a NaN or an infinity */
    uint64_t matched_nans;
    anyn_pair first, first_nonfinite; /* mismatches: of any kind, and of that kind */

    /* Over all finite pairs, matching or not; max_rel, |a - b| / |b|, over those with b != 0. */
    anyn_error max_abs, max_rel, max_ulps;
    double rmse; /* NaN if there are none */

    /* The lowest and highest coordinate of a finite mismatch on each axis; zeros with none. */
    uint64_t region[ANYN_MAX_AXES][2];
} anyn_report;

/* Compares `count` pairs in one pass, and returns when `report` (host memory) holds the answer.
 * Each array may be at any address in any kind of memory; with ANYN_AUTO the work runs on a GPU if
 * either is on one. Arrays that differ are still ANYN_OK. */
anyn_status anyn_compare(const void *a, const void *b, uint64_t count,
                         const anyn_comparison *comparison, anyn_report *report,
                         const anyn_options *options);

/* Takes the types from the pointers, and counts into a uint64_t. */
#define anyn_count_unequal(a, b, n, unequal)                                                       \
    anyn_count_unequal_of(a, ANYN_DTYPE_OF(a), b, ANYN_DTYPE_OF(b), n, unequal)
anyn_status anyn_count_unequal_of(const void *a, anyn_dtype a_dtype, const void *b,
                                  anyn_dtype b_dtype, uint64_t count, uint64_t *unequal);

/* Queues one kernel, as anyn_reduce_async does. `comparison` is read before it returns. */
anyn_status anyn_compare_async(const void *a, const void *b, uint64_t count,
                               const anyn_comparison *comparison, anyn_report *report,
                               anyn_workspace *workspace, const anyn_options *options);

/* A comparison in chunks, used as an anyn_partial is. `first` is the index of a[0] and b[0]. */
typedef struct anyn_compare_partial {
    uint64_t opaque[384];
} anyn_compare_partial;

anyn_status anyn_compare_start(anyn_compare_partial *partial, const anyn_comparison *comparison);
anyn_status anyn_compare_add(anyn_compare_partial *partial, const void *a, const void *b,
                             uint64_t count, uint64_t first, const anyn_options *options);
anyn_status anyn_compare_merge(anyn_compare_partial *partial, const anyn_compare_partial *other);
anyn_status anyn_compare_finish(const anyn_compare_partial *partial, anyn_report *report);

/* ---- Strided views and histograms ---------------------------------------------------------- */

/* An n-dimensional array in any kind of memory. Indices count in the C order of its shape, whatever
 * the strides. No call copies the whole of it. */
typedef struct anyn_view {
    const void *data; /* the element whose coordinates are all 0 */
    anyn_dtype dtype;
    int32_t axes;           /* 0 to ANYN_MAX_AXES; with 0 it is one element */
    const uint64_t *shape;  /* in host memory, as are the strides */
    const int64_t *strides; /* in bytes, of either sign or zero; NULL for C order */
} anyn_view;

anyn_status anyn_reduce_view(const anyn_view *x, unsigned figures, anyn_result *result,
                             const anyn_options *options);

/* The shapes must be equal. The views give the types and the shape, so the comparison's are
 * ignored; it may be NULL for an exact one. */
anyn_status anyn_compare_views(const anyn_view *a, const anyn_view *b,
                               const anyn_comparison *comparison, anyn_report *report,
                               const anyn_options *options);

/* Counts into `counts`, in host memory, the elements for which edges[i] <= x < edges[i + 1], by
 * exact value; the last bin also takes its upper edge. There are bins + 1 edges, in host memory and
 * never falling. NaNs and what lies outside are counted nowhere. */
anyn_status anyn_histogram(const anyn_view *x, const double *edges, uint64_t bins, uint64_t *counts,
                           const anyn_options *options);

/* ---- Reductions along axes ----------------------------------------------------------------- */

/* The standard deviation alone. Other calls give it with ANYN_VARIANCE. */
enum { ANYN_STD = 1 << 8 };

/* Gives one figure for each line of `x` along the axes whose bits are set in `axes`: bit k is axis
 * k. Each is what anyn_reduce would give for that line alone. `out` is in C order, with the shape
 * of the other axes, in any kind of memory.
 *
 *   figure                 out_dtype
 *   min, max               that of the elements
 *   argmin, argmax         i64 or u64; an index counts in the C order of the reduced axes
 *   sum                    f64 or f32; for integer elements, also i64 or u64
 *   mean, variance, std    f64 or f32, each rounded once
 *
 * `out` is aligned, and outside the bytes that `x` spans. A line with too few values is ANYN_EMPTY,
 * and gets a NaN or ANYN_NO_INDEX; an integer sum that does not fit is ANYN_OVERFLOW. The other
 * lines are still written. If the GPU fails or the call is cancelled, some of `out` may be. */
anyn_status anyn_reduce_axes(const anyn_view *x, uint64_t axes, unsigned figure, void *out,
                             anyn_dtype out_dtype, const anyn_options *options);

/* ---- Finding a sample in an image ---------------------------------------------------------- */

/* Rows of pixels whose channels lie side by side, at any address in any kind of memory. */
typedef struct anyn_image {
    const void *data; /* the top left pixel */
    uint64_t width, height;
    int64_t pitch;      /* bytes from a row to the next, of either sign; 0 for rows with no gap */
    anyn_dtype dtype;   /* u8 or u16 */
    uint16_t channels;  /* 1 to 4 */
    uint16_t has_alpha; /* the last channel is alpha, and is not scored */
} anyn_image;

/* Each is taken over every channel but alpha, and over the sample's pixels whose alpha is not 0.
 * Image and sample must agree in type and in the number of those channels. */
typedef enum anyn_metric {
    ANYN_SSD,   /* the sum of squared differences; lower is better */
    ANYN_SAD,   /* the sum of absolute differences; lower is better */
    ANYN_EQUAL, /* the pixels that are equal in every channel; higher is better */
    ANYN_NCC    /* zero-mean normalised correlation, from -1 to 1; none where a side is flat */
} anyn_metric;

/* All zeros, or a NULL pointer, means ssd with no threshold. */
typedef struct anyn_search {
    anyn_metric metric;
    uint32_t has_threshold;
    anyn_value threshold; /* a match is at least this good: f for ncc, and otherwise u */
    uint64_t reserved[4]; /* must be zero */
} anyn_search;

typedef struct anyn_match {
    uint64_t x, y;    /* of the sample's top left corner */
    anyn_value score; /* f for ncc, and otherwise u */
    uint64_t equal_pixels;
    double percent_equal; /* of the pixels scored */
} anyn_match;

typedef struct anyn_found {
    uint64_t count;  /* of matches, or of scores in a map */
    uint64_t pixels; /* those of the sample that are scored */
    int32_t device;  /* where the work ran: ANYN_CPU or ANYN_GPU(n) */
    uint32_t padding;
} anyn_found;

/* Writes up to `capacity` matches to host memory, the best first. Ties go in row order, and each
 * further match is the best whose box overlaps no earlier one's. Finding none is still ANYN_OK.
 * With ANYN_AUTO, host images go to gpu:0 if there is one and the work is worth starting it. A
 * sample holds fewer than 2^31 values. A failure may leave some matches written. */
anyn_status anyn_find(const anyn_image *sample, const anyn_image *image, const anyn_search *search,
                      anyn_match *matches, uint64_t capacity, anyn_found *found,
                      const anyn_options *options);

/* Scores every position. `scores`, aligned and in any kind of memory, gets rows with no gap, of
 * image->width - sample->width + 1 each. For ncc they are f64, or that rounded to f32, and NaN
 * where there is no score. The others are u64, i64, u32 or i32; a type that cannot hold the highest
 * score that such a sample could have is ANYN_OVERFLOW. A failure may leave some written. */
anyn_status anyn_find_map(const anyn_image *sample, const anyn_image *image, anyn_metric metric,
                          void *scores, anyn_dtype dtype, anyn_found *found,
                          const anyn_options *options);

/* ---- Launching your own kernels ------------------------------------------------------------ */

/* These answer questions about a launch. To plan one inside a program, use anyn/launch.h. */
typedef struct anyn_launch {
    uint64_t count;             /* elements; below 2^63 */
    uint64_t grid[3], block[3]; /* x, y, z; an unused dimension is 1 */
    uint32_t grid_stride;       /* the kernel loops; otherwise it handles one element a thread */
    uint32_t reduces;           /* its blocks end by combining results, which favours fewer */
    uint32_t index_bits;        /* of its signed index: 32, 64, or 0 if not known */
    uint32_t arch;              /* compiled for: 90 is sm_90; 0 if not known */
} anyn_launch;

typedef struct anyn_finding {
    const char *code;  /* such as "not_covered"; docs/launch.md lists them */
    uint32_t is_error; /* otherwise it is a warning */
    char message[508]; /* what will happen, and what to do instead */
} anyn_finding;

typedef struct anyn_verdict {
    uint32_t ok;      /* no finding is an error */
    uint32_t count;   /* of findings, the errors first */
    char limits[248]; /* whose limits were applied, in words */
    anyn_finding findings[16];
} anyn_verdict;

/* Says what a launch would do; one that would fail is still ANYN_OK. The limits are those of the
 * GPU that options->device names, else those of launch->arch, which needs no GPU; with neither,
 * gpu:0's if there is one, and else sm_90's. */
anyn_status anyn_launch_check(const anyn_launch *launch, anyn_verdict *verdict,
                              const anyn_options *options);

/* Sets the grid, and the block if that is all zeros, and then checks the result. It also sets
 * grid_stride if no grid of such blocks has a thread for each element. A loop's grid is kept small
 * enough for index_bits, if any is. No elements get a grid of 0: skip it. */
anyn_status anyn_launch_plan(anyn_launch *launch, anyn_verdict *verdict,
                             const anyn_options *options);

/* Queues the caller's kernel on `stream`. Returns 0, or else the geometry is left out. */
typedef int anyn_launcher(unsigned blocks, unsigned threads, void *stream, void *context);

typedef struct anyn_timing {
    uint32_t blocks, threads;
    uint32_t planned, given; /* whether it is the planner's geometry, and the caller's */
    double seconds;          /* on the GPU, for one of several launches in a row */
} anyn_timing;

typedef struct anyn_ranking {
    uint32_t count;
    int32_t device;
    anyn_timing timings[128]; /* the fastest first */
} anyn_ranking;

/* Times a kernel in many geometries of one dimension that do the whole job: among them the
 * planner's, and that of `launch` if it has a grid. If it has a block but no grid, all have that
 * block. The kernel runs many times, so it must bear repeating. The GPU is that of options->device,
 * or gpu:0. */
anyn_status anyn_launch_sweep(const anyn_launch *launch, anyn_launcher *launcher, void *context,
                              anyn_ranking *ranking, const anyn_options *options);

/* ---- Element-wise operations --------------------------------------------------------------- */

/* These write `count` elements of `out`, and return when they are written. Each array may be at any
 * address in any kind of memory; with ANYN_AUTO the work runs on a GPU if any array is on one.
 * `out` may be `x` or `y` itself, but must not otherwise overlap them. If the GPU fails, some of
 * `out` may have been written. */

/* out = a * x + y, for f16, bf16, f32 and f64. It is one fused multiply-add, in f64 for f64 and
 * otherwise in f32, to which `a` is rounded first. A 16-bit result is then rounded to nearest. */
anyn_status anyn_axpy(void *out, double a, const void *x, const void *y, uint64_t count,
                      anyn_dtype dtype, const anyn_options *options);

/* out = x + y, for the same types. */
anyn_status anyn_add(void *out, const void *x, const void *y, uint64_t count, anyn_dtype dtype,
                     const anyn_options *options);

/* Copies one element, at `element` in host memory, to every place. */
anyn_status anyn_fill(void *out, const void *element, uint64_t count, anyn_dtype dtype,
                      const anyn_options *options);

/* out[i] = first + i, rounded to nearest in a float type. Values outside the type's range, or
 * int64_t's, are ANYN_OVERFLOW. */
anyn_status anyn_iota(void *out, int64_t first, uint64_t count, anyn_dtype dtype,
                      const anyn_options *options);

/* These queue one kernel on options->stream and return, as anyn_reduce_async does, but need no
 * workspace. The arrays must be device, managed or pinned memory. */
anyn_status anyn_axpy_async(void *out, double a, const void *x, const void *y, uint64_t count,
                            anyn_dtype dtype, const anyn_options *options);
anyn_status anyn_add_async(void *out, const void *x, const void *y, uint64_t count,
                           anyn_dtype dtype, const anyn_options *options);
anyn_status anyn_fill_async(void *out, const void *element, uint64_t count, anyn_dtype dtype,
                            const anyn_options *options);
anyn_status anyn_iota_async(void *out, int64_t first, uint64_t count, anyn_dtype dtype,
                            const anyn_options *options);

/* ---- Primes -------------------------------------------------------------------------------- */

/* Every answer is certain, for all of uint64_t. Ranges include both ends. With ANYN_AUTO, a range
 * goes to gpu:0 if there is one and the work is worth starting it. */

typedef struct anyn_primes {
    uint64_t count;
    int32_t device; /* where the work ran: ANYN_CPU or ANYN_GPU(n) */
    uint32_t padding;
} anyn_primes;

/* Tests each of `count` integers of any width; negative ones are not prime. Unless `flags` is NULL,
 * it gets a byte of 0 or 1 for each. Both arrays may be in any kind of memory. After a failure,
 * some flags may have been written. */
anyn_status anyn_primes_test(const void *numbers, uint64_t count, anyn_dtype dtype, uint8_t *flags,
                             anyn_primes *found, const anyn_options *options);

/* Counts the range's primes, in the way that options->count_method names. */
anyn_status anyn_primes_count(uint64_t lo, uint64_t hi, anyn_primes *found,
                              const anyn_options *options);

/* Does part `share`, from 0, of a count that is cut into `shares` parts of about equal work, for
 * separate processes. One part means nothing alone, but their sum modulo 2^64 is the count. The
 * parts may run on different devices; they must have the same count_method and version. */
anyn_status anyn_primes_count_share(uint64_t lo, uint64_t hi, uint32_t share, uint32_t shares,
                                    anyn_primes *found, const anyn_options *options);

/* The n-th prime: the first is 2. One past 2^64 is ANYN_OVERFLOW. `found` gets n as its count. */
anyn_status anyn_primes_nth(uint64_t n, uint64_t *prime, anyn_primes *found,
                            const anyn_options *options);

/* Writes the range's primes, in order, to `primes` in any kind of memory. It stops at `capacity`,
 * so a count of that many means that there may be more. A failure may leave some written. */
anyn_status anyn_primes_list(uint64_t lo, uint64_t hi, uint64_t *primes, uint64_t capacity,
                             anyn_primes *found, const anyn_options *options);

/* Takes the next primes, on the calling thread. They are in host memory that is valid until it
 * returns. Anything but 0 cancels the job. */
typedef int anyn_primes_sink(const uint64_t *primes, size_t count, void *context);

/* Hands over the range's primes in order, in bounded memory; the first come at once. */
anyn_status anyn_primes_stream(uint64_t lo, uint64_t hi, anyn_primes_sink *sink, void *context,
                               anyn_primes *found, const anyn_options *options);

/* ---- Memory -------------------------------------------------------------------------------- */

/* Allocates on ANYN_CPU or ANYN_GPU(n). Zero bytes give a NULL pointer. */
anyn_status anyn_alloc(void **pointer, size_t bytes, int device);

/* Allocates host memory that every GPU reads at the full speed of the bus, through the context of
 * `device`, which is ANYN_GPU(n). */
anyn_status anyn_alloc_pinned(void **pointer, size_t bytes, int device);

/* Frees what either gave, which nothing else may free. NULL is allowed. So is GPU or pinned memory
 * whose context is gone, as at exit or in a forked child: nothing is then left to do. */
anyn_status anyn_free(void *pointer);

/* Copies between any two kinds of memory, after the earlier work on their GPUs' legacy streams,
 * and returns when the copy is complete. */
anyn_status anyn_copy(void *to, const void *from, size_t bytes);

/* Waits for the work on a stream of ANYN_GPU(n); NULL is the legacy stream. */
anyn_status anyn_synchronize(int device, void *stream);

/* ---- The machine --------------------------------------------------------------------------- */

typedef struct anyn_cpu_info {
    const char *instruction_set; /* "baseline", "avx2" or "avx512"; ANYN_ISA can lower it */
    int32_t threads;             /* from the affinity mask, or ANYN_THREADS */
} anyn_cpu_info;

typedef struct anyn_gpu_info {
    char name[128];
    uint64_t memory_bytes;
    int32_t major, minor;   /* the compute capability */
    int32_t driver_version; /* the newest CUDA that the driver runs: 13000 is 13.0 */
    int32_t multiprocessors, warp_size, l2_bytes;
    int32_t max_threads_per_block, max_block[3], max_grid[3];
    int32_t shared_bytes_per_block;
    int32_t threads_per_multiprocessor, blocks_per_multiprocessor;
    int32_t shared_bytes_per_multiprocessor, registers_per_multiprocessor;
    int32_t reserved[16];
} anyn_gpu_info;

anyn_status anyn_cpu_describe(anyn_cpu_info *info);

/* With no usable GPU, sets the count to 0 and returns ANYN_NO_GPU; the message says why. */
anyn_status anyn_gpu_count(int *count);
anyn_status anyn_gpu_describe(int device, anyn_gpu_info *info);

/* Pays now what the first call on a device would: starting threads, or making the CUDA context and
 * loading the kernels. */
anyn_status anyn_warm_up(int device);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/* ---- The element type of a pointer, as a constant ------------------------------------------ */

/* Other types, such as the 16- and 8-bit floats, do not compile: name them to anyn_reduce. */
#define ANYN_LONG_ (sizeof(long) == 8 ? ANYN_I64 : ANYN_I32)
#define ANYN_ULONG_ (sizeof(long) == 8 ? ANYN_U64 : ANYN_U32)
#ifdef __cplusplus
extern "C++" {
/* Never defined: only the size of the return type is used. */
char (&anyn_dtype_tag_(const bool *))[ANYN_BOOL];
char (&anyn_dtype_tag_(const unsigned char *))[ANYN_U8];
char (&anyn_dtype_tag_(const unsigned short *))[ANYN_U16];
char (&anyn_dtype_tag_(const unsigned *))[ANYN_U32];
char (&anyn_dtype_tag_(const unsigned long *))[ANYN_ULONG_];
char (&anyn_dtype_tag_(const unsigned long long *))[ANYN_U64];
char (&anyn_dtype_tag_(const signed char *))[ANYN_I8];
char (&anyn_dtype_tag_(const short *))[ANYN_I16];
char (&anyn_dtype_tag_(const int *))[ANYN_I32];
char (&anyn_dtype_tag_(const long *))[ANYN_LONG_];
char (&anyn_dtype_tag_(const long long *))[ANYN_I64];
char (&anyn_dtype_tag_(const float *))[ANYN_F32];
char (&anyn_dtype_tag_(const double *))[ANYN_F64];
}
#define ANYN_DTYPE_OF(pointer) static_cast<anyn_dtype>(sizeof(anyn_dtype_tag_(pointer)))
#else
/* clang-format off */
#define ANYN_DTYPE_OF(pointer)                                                                     \
    (__extension__ _Generic(*(pointer),                                                            \
        _Bool: ANYN_BOOL, float: ANYN_F32, double: ANYN_F64,                                       \
        unsigned char: ANYN_U8, unsigned short: ANYN_U16, unsigned: ANYN_U32,                      \
        unsigned long: ANYN_ULONG_, unsigned long long: ANYN_U64,                                  \
        signed char: ANYN_I8, short: ANYN_I16, int: ANYN_I32,                                      \
        long: ANYN_LONG_, long long: ANYN_I64))
/* clang-format on */
#endif

#endif
