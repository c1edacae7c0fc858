/* The element-wise loops for one type and instruction set. */
#include "cpu/element.h"
#include "cpu/prefetch.h"
#include "cpu/vector.h"
#include "map/backends.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

map_kernel VARIANT;

/* The arrays are the same or apart, so no element depends on another. */
SHARED void apply(enum map_operation operation, struct map map)
{
    loose_element *out = (loose_element *)map.arrays[OUT];
    const loose_element *x = (const loose_element *)map.arrays[X];
    const loose_element *y = (const loose_element *)map.arrays[Y];
    bool reads = operation == MAP_AXPY;
#pragma omp simd
    for (uint64_t i = 0; i < map.count; i++)
        out[i] = (element)map_element(DTYPE, operation, map.constant, i, reads ? x[i] : 0,
                                      reads ? y[i] : 0);
}

#ifdef __F16C__
enum { VECTOR_FLOATS = VECTOR_BYTES / sizeof(float) };

/* Compilers do not vectorise with the instructions that convert f16, which are ten times as fast.
 */
SHARED void f16s_to_f32s(uint32_t *floats, const char *halves)
{
#if VECTOR_BYTES == 64
    _mm512_storeu_ps(floats, _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i_u *)halves)));
#else
    _mm256_storeu_ps((float *)floats, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i_u *)halves)));
#endif
}

SHARED void f32s_to_f16s(char *halves, const uint32_t *floats)
{
#if VECTOR_BYTES == 64
    _mm256_storeu_si256((__m256i_u *)halves,
                        _mm512_cvtps_ph(_mm512_loadu_ps(floats), _MM_FROUND_TO_NEAREST_INT));
#else
    _mm_storeu_si128((__m128i_u *)halves, _mm256_cvtps_ph(_mm256_loadu_ps((const float *)floats),
                                                          _MM_FROUND_TO_NEAREST_INT));
#endif
}

SHARED void axpy_f16_line(struct map line)
{
    for (int at = 0; at < CACHE_LINE; at += VECTOR_FLOATS * sizeof(uint16_t)) {
        uint32_t x[VECTOR_FLOATS];
        uint32_t y[VECTOR_FLOATS];
        f16s_to_f32s(x, line.arrays[X] + at);
        f16s_to_f32s(y, line.arrays[Y] + at);
#pragma omp simd
        for (int i = 0; i < VECTOR_FLOATS; i++)
            y[i] = (uint32_t)axpy_element(ANYN_F32, line.constant, x[i], y[i]);
        f32s_to_f16s(line.arrays[OUT] + at, y);
    }
}
#else
SHARED void axpy_f16_line(struct map line)
{
    apply(MAP_AXPY, line);
}
#endif

SHARED void apply_by_lines(enum map_operation operation, const struct map *whole)
{
    enum { LINE_ELEMENTS = CACHE_LINE / DTYPE_BYTES };
    /* With its operation and type as constants. */
    struct map map = {operation,
                      DTYPE,
                      whole->count,
                      whole->constant,
                      {whole->arrays[OUT], whole->arrays[X], whole->arrays[Y]}};
    size_t ahead = prefetch_distance();
    uint64_t done = 0;
    for (; map.count - done >= LINE_ELEMENTS; done += LINE_ELEMENTS) {
        struct map line = map_part(map, done, LINE_ELEMENTS);
        for (int i = 0; i < operand_count(operation); i++)
            prefetch((uintptr_t)line.arrays[i] + ahead);
        if (operation == MAP_AXPY && DTYPE == ANYN_F16)
            axpy_f16_line(line);
        else
            apply(operation, line);
    }
    apply(operation, map_part(map, done, map.count - done));
}

/* Integers that an f32 holds convert many at a time, and are rounded only once. */
SHARED bool is_small_iota(struct map map)
{
    enum { LIMIT = 1 << 24 };
    return is_float(DTYPE) && (DTYPE_BYTES == 2 || DTYPE_BYTES == 4) &&
           map.constant + LIMIT < 2 * (uint64_t)LIMIT - map.count;
}

SHARED void small_iota(struct map map)
{
    loose_element *out = (loose_element *)map.arrays[OUT];
    int32_t first = (int32_t)map.constant;
#pragma omp simd
    for (int32_t i = 0; i < (int32_t)map.count; i++)
        out[i] = (element)nearest_to_f32(DTYPE, (float)(first + i));
}

SHARED void iota(struct map map)
{
    enum { STRETCH = 1 << 11 };
    for (uint64_t done = 0; done < map.count; done += STRETCH) {
        struct map part = map_part(map, done, min_u64(map.count - done, STRETCH));
        if (is_small_iota(part)) {
            small_iota(part);
        } else if (iota_is_flat(DTYPE, part.constant, part.count)) {
            part.constant = iota_element(DTYPE, (int64_t)part.constant);
            apply(MAP_FILL, part);
        } else {
            apply(MAP_IOTA, part);
        }
    }
}

void VARIANT(const struct map *map)
{
    if (map->operation == MAP_FILL)
        apply_by_lines(MAP_FILL, map);
    else if (map->operation == MAP_IOTA)
        iota(*map);
    else if (has_axpy(DTYPE))
        apply_by_lines(MAP_AXPY, map);
}
