/* Launches the transforms of a band: for each piece of the sample, each term and each digit. */
#include "find/gpu_search.h"

/* The part of an image that is at most so wide and high, from (x, y) on. */
static anyn_image part_of(anyn_image image, uint64_t x, uint64_t y, uint64_t width, uint64_t height)
{
    image.data = pixel_at(&image, x, y);
    image.width = min_u64(width, image.width - x);
    image.height = min_u64(height, image.height - y);
    return image;
}

/* What all of a search's launches have in common. */
static struct transform_launch launch_for(const struct gpu_search *search)
{
    const struct gpu_transforms *t = &search->transforms;
    uint32_t frequencies = t->across.length / 2;
    uint32_t strip_columns = BLOCK_POINTS / t->down.length;
    return (struct transform_launch){
        .line_bits = {highest_bit(BLOCK_POINTS / frequencies), highest_bit(strip_columns)},
        .twiddles = t->twiddles,
        .step_across = t->across.step,
        .step_down = t->down.step,
        .strips = frequencies / strip_columns,
        .line_rows = line_rows(t, &search->scene),
        .spectra = t->spectra,
        .pitch = (uint64_t)search->scene.tiles_across * TILE_WIDTH,
        .is_wide = sum_bytes(&search->scene) == 8};
}

/* After a row's transform, a thread has some frequencies of each of its block's rows. */
static struct strips strips_of(struct point *points, uint32_t rows,
                               const struct transform_launch *launch)
{
    unsigned row_bits = launch->line_bits[ROWS];
    unsigned column_bits = launch->line_bits[COLUMNS];
    struct strips strips = {.points = points, .pitch = rows << column_bits};
    for (unsigned i = 0; i < HELD; i++)
        strips.offsets[i] = ((i >> row_bits) * TRANSFORM_THREADS >> column_bits) * strips.pitch +
                            (i % (1 << row_bits) << column_bits);
    return strips;
}

static anyn_status transform_rows(const struct gpu_search *search, struct transform_launch *launch)
{
    uint32_t rows = whole_lines(launch->source.height);
    launch->transformed = strips_of(search->transforms.transformed, rows, launch);
    uint64_t blocks = (uint64_t)(rows >> launch->line_bits[ROWS]) * launch->blocks_across;
    return search_launch(search, ROWS_FORWARD, blocks * launch->planes, launch);
}

static anyn_status transform_piece(const struct gpu_search *search, anyn_image piece)
{
    struct transform_launch launch = launch_for(search);
    launch.source = piece;
    launch.is_sample = true;
    launch.planes = colours_of(&piece) + (correlations_in(&search->scene) != 1);
    launch.digit = all_bits(piece.dtype);
    launch.blocks_across = launch.lines_down = 1;
    TRY(transform_rows(search, &launch));
    launch.strips *= launch.planes; /* since nothing is added up over them */
    return search_launch(search, COLUMNS_BOTH_WAYS, launch.strips, &launch);
}

static anyn_status correlate_digit(const struct gpu_search *search, struct transform_launch *launch)
{
    uint64_t blocks = launch->blocks_across;
    TRY(transform_rows(search, launch));
    TRY(search_launch(search, COLUMNS_BOTH_WAYS, blocks * launch->strips * launch->lines_down,
                      launch));
    return search_launch(search, ROWS_BACKWARD,
                         blocks * divide_up(launch->down, 1 << launch->line_bits[ROWS]), launch);
}

/* `launch` has all but the term's and the digit's own. */
static anyn_status correlate_term(const struct gpu_search *search, struct transform_launch launch,
                                  enum term term)
{
    const struct gpu_transforms *t = &search->transforms;
    struct digits digits = exact_digits(term, &launch.source, t->across, t->down);
    launch.term = term;
    launch.planes = planes_in(term, &launch.source);
    if (term != PAIRED)
        launch.spectra += (size_t)colours_of(&launch.source) * launch.strips * BLOCK_POINTS;
    launch.sums = (char *)launch.sums +
                  launch.pitch * t->correlations.rows * term * sum_bytes(&search->scene);
    for (int digit = 0; digit < digits.count; digit++, launch.is_first = false) {
        launch.shift = digit * digits.bits;
        launch.digit = ((1ULL << digits.bits) - 1) << launch.shift;
        launch.scale = ldexp(2.0 / t->across.length / t->down.length, -(int)launch.shift);
        TRY(correlate_digit(search, &launch));
    }
    return ANYN_OK;
}

/* The piece lies at (x, y) in the sample. */
static anyn_status correlate_piece(const struct gpu_search *search, uint32_t top, uint32_t x,
                                   uint32_t y)
{
    const struct gpu_transforms *t = &search->transforms;
    const struct scene *scene = &search->scene;
    struct transform_launch launch = launch_for(search);
    launch.down = min_u64(band_rows(t, scene), scene->down - top);
    launch.lines_down = divide_up(launch.down, t->down.step);
    launch.correlated = strips_of(t->correlated, launch.lines_down * launch.line_rows, &launch);
    launch.is_first = x == 0 && y == 0;
    for (uint32_t left = 0; left < scene->across; left += launch.across) {
        launch.across = min_u64((uint64_t)t->batch_blocks * t->across.step, scene->across - left);
        launch.blocks_across = divide_up(launch.across, t->across.step);
        launch.source =
            part_of(scene->image, left + x, top + y, launch.across + t->across.piece - 1,
                    launch.down + t->down.piece - 1);
        launch.sums = (char *)t->correlations.sums + (size_t)left * sum_bytes(scene);
        for (enum term term = 0; term < correlations_in(scene); term++)
            TRY(correlate_term(search, launch, term));
    }
    return ANYN_OK;
}

anyn_status correlate_band(struct gpu_search *search, uint32_t top)
{
    const struct gpu_transforms *t = &search->transforms;
    const anyn_image *sample = &search->scene.sample;
    bool is_one_piece = t->across.piece == sample->width && t->down.piece == sample->height;
    if (top == 0)
        TRY(search_launch(search, TWIDDLES, (uint64_t)AXES * NODE_TWIDDLES,
                          &(struct transform_launch){.twiddles = t->twiddles}));
    for (uint32_t y = 0; y < sample->height; y += t->down.piece) {
        for (uint32_t x = 0; x < sample->width; x += t->across.piece) {
            if (top == 0 || !is_one_piece)
                TRY(transform_piece(search,
                                    part_of(*sample, x, y, t->across.piece, t->down.piece)));
            TRY(correlate_piece(search, top, x, y));
        }
    }
    return ANYN_OK;
}
