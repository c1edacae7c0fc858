#include "harness_backends.h"

#include "testing.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
    LINE = 64,
    POISON = 256,
    GUARD = 64 << 10, /* a whole number of pages on any machine */
    ARENA = LARGEST_SAMPLE_BYTES + GUARD
};

/* Made once, since allocating on a GPU takes far longer than most calls. */
static char *guarded;
static void *on_device, *pinned, *device_result;
static anyn_workspace *workspace;

static void map_guarded_memory(void)
{
    if (guarded)
        return;
    char *mapped = mmap(NULL, ARENA + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(mapped != MAP_FAILED);
    guarded = mapped + GUARD;
    assert_int_equal(mprotect(guarded, ARENA, PROT_READ | PROT_WRITE), 0);
}

int add_cpu_backends(struct backend *table)
{
    static const unsigned several[] = {7, 3, 2};
    int count = 0;
    map_guarded_memory();
    for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++) {
        if (!use_isa(isa)) {
            print_message("%s is skipped: this CPU does not run it\n", isa_name(isa));
            continue;
        }
        for (int threaded = 0; threaded <= 1; threaded++) {
            struct backend *backend = &table[count++];
            *backend = (struct backend){
                .working_device = ANYN_CPU, .isa = isa, .threads = threaded ? several[isa] : 1};
            (void)snprintf(backend->name, sizeof backend->name, "%s*%u", isa_name(isa),
                           backend->threads);
        }
    }
    return count;
}

int add_gpu_backends(struct backend *table)
{
    const int gpu = ANYN_GPU(0);
    const enum isa isa = current_isa();
    const struct backend backends[] = {
        {"gpu-blocking", DEVICE_MEMORY, ANYN_AUTO, gpu, false, isa, 0},
        {"gpu-async", DEVICE_MEMORY, ANYN_AUTO, gpu, true, isa, 0},
        {"gpu-from-pageable", GUARDED_MEMORY, gpu, gpu, false, isa, 0},
        {"gpu-from-pinned", PINNED_MEMORY, gpu, gpu, false, isa, 0},
        {"cpu-from-device", DEVICE_MEMORY, ANYN_CPU, ANYN_CPU, false, isa, 0},
    };
    map_guarded_memory();
    assert_ok(anyn_alloc(&on_device, ARENA, gpu));
    assert_ok(anyn_alloc(&device_result, sizeof(anyn_result), gpu));
    assert_ok(anyn_alloc_pinned(&pinned, ARENA, gpu));
    assert_ok(anyn_workspace_create(&workspace, gpu));
    memcpy(table, backends, sizeof backends);
    return COUNT_OF(backends);
}

void release_backends(void)
{
    if (!workspace)
        return;
    assert_ok(anyn_workspace_destroy(workspace));
    assert_ok(anyn_free(pinned));
    assert_ok(anyn_free(device_result));
    assert_ok(anyn_free(on_device));
}

const void *deliver(const struct backend *backend, const void *data, const struct sample *sample,
                    size_t offset)
{
    size_t bytes = sample->length * anyn_dtype_size(sample->dtype);
    size_t start = POISON + offset;
    size_t before = POISON;
    size_t after = POISON;
    if (backend->home == GUARDED_MEMORY) {
        if ((offset + bytes) % LINE == 0 && (offset != 0 || sample->seed & 2)) {
            start = ARENA - bytes;
            after = 0;
        } else {
            start = before = offset;
        }
    }
    char *host = (backend->home == GUARDED_MEMORY ? guarded : (char *)pinned) + start;
    memcpy(host, data, bytes);
    surround_with_poison(host, sample, before, after);
    if (backend->home != DEVICE_MEMORY)
        return host;
    assert_ok(anyn_copy(on_device, pinned, start + bytes + after));
    return (char *)on_device + start;
}

anyn_options options_for(const struct backend *backend, anyn_options question)
{
    assert_true(use_isa(backend->isa));
    question.device = backend->asked_device;
    question.threads = backend->threads;
    return question;
}

anyn_status ask(const struct backend *backend, const void *delivered, const struct sample *sample,
                unsigned figures, const anyn_options *options, anyn_result *result)
{
    memset(result, 0xa5, sizeof *result);
    if (!backend->asynchronous)
        return anyn_reduce(delivered, sample->length, sample->dtype, figures, result, options);
    anyn_status status = anyn_copy(device_result, result, sizeof *result);
    if (status == ANYN_OK)
        status = anyn_reduce_async(delivered, sample->length, sample->dtype, figures, device_result,
                                   workspace, options);
    if (status == ANYN_OK)
        status = anyn_synchronize(backend->working_device, NULL);
    if (status == ANYN_OK)
        status = anyn_copy(result, device_result, sizeof *result);
    return status == ANYN_OK && result->missing ? ANYN_EMPTY : status;
}
