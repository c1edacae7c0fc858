#include "mpi/exchange.h"

#include "core/shared.h"
#include "jobs/shared/failure.h"
#include "mpi/meeting.h"
#include "mpi/records.h"

#include <limits.h>

static void add_words(uint64_t *words, size_t count)
{
    for (size_t done = 0; done < count; done += INT_MAX)
        MPI_Allreduce(MPI_IN_PLACE, words + done, (int)min_u64(count - done, INT_MAX), MPI_UINT64_T,
                      MPI_SUM, MPI_COMM_WORLD);
}

/* MPI gives a reduction's function no context, and takes no failure from it. */
static struct exchange merging;
static struct failure merge_failure;

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's */
static void merge_each(void *others, void *partials, int *count, MPI_Datatype *type)
{
    (void)type;
    for (size_t at = 0; at < *count * merging.bytes_each; at += merging.bytes_each)
        failure_note(&merge_failure, merging.merge((char *)partials + at, (char *)others + at));
}

static anyn_status merge_partials(struct exchange exchange)
{
    merging = exchange;
    records_merge(exchange.data, (int)exchange.count, exchange.bytes_each, merge_each,
                  MPI_COMM_WORLD);
    return failure_status(&merge_failure);
}

/* `table` has room for two numbers for each rank. That, and room for the whole, are needed only on
 * the first, which says whether it has them before anything is sent. */
static anyn_status gather_with(struct buffer *buffer, int *table, int rank, int ranks)
{
    uint64_t total = buffer->size;
    add_words(&total, 1);
    if (total / 8 > INT_MAX)
        return FAIL(ANYN_OVERFLOW, "the report is past the limit of 16 GiB");
    uint64_t lacks_room =
        rank == 0 && (!table || buffer_reserve(buffer, total - buffer->size) != ANYN_OK);
    add_words(&lacks_room, 1);
    if (lacks_room)
        return out_of_memory();

    int words = (int)(buffer->size / 8);
    int *counts = table;
    int *starts = table ? table + ranks : NULL;
    MPI_Gather(&words, 1, MPI_INT, counts, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int i = 1; table && i < ranks; i++)
        starts[i] = starts[i - 1] + counts[i - 1];
    MPI_Gatherv(rank == 0 ? MPI_IN_PLACE : buffer->data, words, MPI_UINT64_T, buffer->data, counts,
                starts, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    if (rank == 0)
        buffer->size = total;
    return ANYN_OK;
}

static anyn_status gather_buffers(struct buffer *buffer)
{
    int rank;
    int ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int *table = rank == 0 ? calloc(ranks, 2 * sizeof *table) : NULL;
    anyn_status status = gather_with(buffer, table, rank, ranks);
    free(table);
    return status;
}

anyn_status exchange_make(struct exchange exchange)
{
    /* MPI would not survive ranks that disagree about any of these. */
    uint64_t terms = fingerprint_add(exchange.fingerprint, 0);
    terms = fingerprint_add(fingerprint_add(terms, exchange.kind), exchange.count);
    terms = fingerprint_add(terms, exchange.bytes_each);
    TRY(meeting_attend(&(struct attendance){.fingerprint = terms}));
    switch (exchange.kind) {
    case ADD_WORDS: add_words(exchange.data, exchange.count); return ANYN_OK;
    case MERGE_PARTIALS: return merge_partials(exchange);
    case GATHER_BUFFERS: return gather_buffers(exchange.data);
    default: return ANYN_OK;
    }
}
