#include "strided.h"

#include "cpu/isa.h"
#include "layout.h"
#include "random.h"
#include "views/traverse.h"

#include <math.h>

struct shape random_shape(uint64_t count, uint64_t *random)
{
    struct shape shape = {(int)random_below(random, one_in(random, 2) ? 4 : MOST_AXES + 1), 1, {0}};
    shape.axes += shape.axes == 0 && !one_in(random, 8);
    int start = (int)random_below(random, shape.axes);
    for (int i = 0; i < shape.axes; i++) {
        uint64_t left = count / shape.count + 1;
        uint64_t even = (uint64_t)pow((double)left, 1.0 / (shape.axes - i));
        uint64_t extent = i == shape.axes - 1 ? left
                          : one_in(random, 3) ? 1 + random_below(random, 4)
                                              : 1 + random_below(random, 2 * even);
        shape.count *= shape.extents[(start + i) % shape.axes] = extent;
    }
    if (shape.axes != 0 && one_in(random, 40))
        shape.count = shape.extents[start] = 0;
    return shape;
}

static void shuffle_axes(int *order, int axes, uint64_t *random)
{
    for (int i = 0; i < axes; i++) {
        int other = (int)random_below(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

static void choose_strides(struct strided *strided, const struct shape *shape, uint64_t *random)
{
    int64_t size = layout_of(strided->view.dtype)->bytes;
    bool is_dense = one_in(random, 2);
    bool is_packed = !is_dense && one_in(random, 6);
    int order[MOST_AXES] = {0};
    shuffle_axes(order, shape->axes, random);
    strided->origin = one_in(random, 8) ? random_below(random, 16) : 0;
    strided->bytes = strided->origin + size;
    int64_t step = size + is_packed;
    for (int i = 0; i < shape->axes; i++) {
        int64_t extent = (int64_t)shape->extents[order[i]];
        int64_t stride = !is_dense && one_in(random, 5) ? 2 * step : step;
        if (!is_dense && one_in(random, 6))
            stride = one_in(random, 2) ? 0 : size + is_packed;
        else
            step = stride * (extent + (is_dense ? 0 : (int64_t)random_below(random, 2)));
        int64_t reach = extent != 0 ? stride * (extent - 1) : 0;
        bool is_reversed = one_in(random, 4);
        strided->strides[order[i]] = is_reversed ? -stride : stride;
        strided->origin += is_reversed ? reach : 0;
        strided->bytes += reach;
    }
}

static void choose_crop(struct strided *strided, const struct shape *shape, uint64_t *random)
{
    int64_t size = layout_of(strided->view.dtype)->bytes;
    int cropped = (int)random_below(random, shape->axes + 1);
    int64_t step = size;
    strided->origin =
        one_in(random, 8) ? random_below(random, 16) : size * random_below(random, 300);
    strided->bytes = strided->origin + size;
    for (int axis = shape->axes - 1; axis >= 0; axis--) {
        int64_t extent = (int64_t)shape->extents[axis];
        if (axis == cropped || (axis == shape->axes - 1 && cropped == shape->axes))
            step += size *
                    (1 + (int64_t)random_below(random, one_in(random, 2) ? 3 : step / size + 20));
        strided->strides[axis] = step;
        strided->bytes += extent != 0 ? step * (extent - 1) : 0;
        step *= extent;
    }
}

static void choose_shuffle(struct strided *strided, const struct shape *shape, uint64_t *random)
{
    int order[MOST_AXES] = {0};
    shuffle_axes(order, shape->axes - 1, random);
    strided->bytes = layout_of(strided->view.dtype)->bytes;
    for (int i = shape->axes - 1; i >= 0; i--) {
        int axis = i == shape->axes - 1 ? i : order[i];
        strided->strides[axis] = (int64_t)strided->bytes;
        strided->bytes *= shape->extents[axis] + (shape->extents[axis] == 0);
    }
}

/* Copies each element to its place, or from it. */
static void exchange(struct strided *strided, const struct shape *shape, const void *from, void *to)
{
    const struct layout *layout = layout_of(strided->view.dtype);
    uint64_t coordinates[MOST_AXES] = {0};
    for (uint64_t index = 0; index < shape->count; index++) {
        int64_t offset = (int64_t)strided->origin;
        for (int axis = 0; axis < shape->axes; axis++)
            offset += (int64_t)coordinates[axis] * strided->strides[axis];
        char *element = strided->storage[IN_HOST] + offset;
        if (from)
            set_element(layout, element, 0, get_element(layout, from, index));
        else
            set_element(layout, to, (int64_t)index, get_element(layout, element, 0));
        for (int axis = shape->axes - 1; axis >= 0 && ++coordinates[axis] == shape->extents[axis];)
            coordinates[axis--] = 0;
    }
}

/* What lies between the elements would change most answers, if it were read. */
static void store(struct strided *strided, const struct shape *shape, const void *elements,
                  int between)
{
    assert_ok(anyn_alloc((void **)&strided->storage[IN_HOST], strided->bytes, ANYN_CPU));
    memset(strided->storage[IN_HOST], between, strided->bytes);
    exchange(strided, shape, elements, NULL);
}

void make_strided(struct strided *strided, anyn_dtype dtype, const struct shape *shape,
                  const void *elements, uint64_t seed)
{
    *strided =
        (struct strided){.view = {NULL, dtype, shape->axes, shape->extents, strided->strides},
                         .plain = allocate(shape->count * layout_of(dtype)->bytes)};
    uint64_t kind = seed % LAYOUT_KINDS;
    (kind == CROPPED    ? choose_crop
     : kind == SHUFFLED ? choose_shuffle
                        : choose_strides)(strided, shape, &seed);
    store(strided, shape, elements, 0x7b);
    exchange(strided, shape, NULL, strided->plain);
}

void make_random(struct strided *strided, anyn_dtype dtype, const struct shape *shape,
                 uint64_t *random)
{
    uint64_t *elements = allocate(shape->count * sizeof *elements);
    for (uint64_t i = 0; i < shape->count; i++)
        elements[i] = random_bits(random);
    make_strided(strided, dtype, shape, elements, random_bits(random));
    free(elements);
}

void set_apart(struct strided *strided, const struct shape *shape, size_t shift)
{
    assert_ok(anyn_free(strided->storage[IN_HOST]));
    strided->origin += shift;
    strided->bytes += shift;
    store(strided, shape, strided->plain, 0x79);
}

void release_strided(struct strided *strided)
{
    for (int place = 0; place < PLACES; place++)
        assert_ok(anyn_free(strided->storage[place]));
    free(strided->plain);
}

anyn_view view_in(struct strided *strided, enum place place)
{
    if (!strided->storage[place]) {
        strided->storage[place] = allocate_in(place, strided->bytes);
        assert_ok(anyn_copy(strided->storage[place], strided->storage[IN_HOST], strided->bytes));
    }
    anyn_view view = strided->view;
    view.data = strided->storage[place] + strided->origin;
    return view;
}

struct route random_route(bool with_gpu, uint64_t count, uint64_t *random)
{
    struct route route = {.options = {.threads = random_below(random, 4)}};
    for (int isa = (int)random_below(random, ISA_COUNT); !use_isa(isa);)
        isa--;
    uint64_t blocks = 1 + random_below(random, with_gpu ? 20 : 100);
    traversal_limit_blocks(one_in(random, 3) ? 0 : count / blocks + 1);
    if (!with_gpu)
        return route;
    route.options.device = one_in(random, 4) ? ANYN_CPU : ANYN_GPU(0);
    for (int i = 0; i < 2; i++)
        route.places[i] = one_in(random, 2) ? IN_DEVICE : one_in(random, 4) ? IN_PINNED : IN_HOST;
    return route;
}

int32_t device_of(struct route route)
{
    return route.options.device != ANYN_AUTO ? route.options.device : ANYN_CPU;
}

uint64_t random_count(int trial, bool with_gpu, uint64_t *random)
{
    if (with_gpu && trial % 101 == 100)
        return 5000000 + random_below(random, 1000000);
    return random_below(random, trial % 53 == 0 ? 400000 : trial % 4 == 0 ? 20000 : 600);
}
