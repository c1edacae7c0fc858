#include "mpi/alarm.h"

#include <mpi.h>
#include <stdint.h>

enum { MOST_NEIGHBOURS = 32, ALARM_TAG = 1 };

static struct {
    int64_t rank, ranks;
    int neighbours;
    MPI_Request incoming[MOST_NEIGHBOURS], outgoing[MOST_NEIGHBOURS];
    bool has_sounded;
} alarm;

static int neighbour(int number, int direction)
{
    return (alarm.rank + alarm.ranks + direction * (INT64_C(1) << number)) % alarm.ranks;
}

void alarm_arm(int rank, int ranks)
{
    alarm.rank = rank;
    alarm.ranks = ranks;
    for (int i = 0; INT64_C(1) << i < ranks; i = ++alarm.neighbours)
        MPI_Irecv(NULL, 0, MPI_BYTE, neighbour(i, -1), ALARM_TAG, MPI_COMM_WORLD,
                  &alarm.incoming[i]);
}

void alarm_sound(void)
{
    for (int i = 0; i < alarm.neighbours && !alarm.has_sounded; i++)
        MPI_Isend(NULL, 0, MPI_BYTE, neighbour(i, 1), ALARM_TAG, MPI_COMM_WORLD,
                  &alarm.outgoing[i]);
    alarm.has_sounded = true;
}

bool alarm_check(void)
{
    int which;
    int is_done;
    MPI_Testany(alarm.neighbours, alarm.incoming, &which, &is_done, MPI_STATUS_IGNORE);
    if (which != MPI_UNDEFINED)
        alarm_sound();
    return alarm.has_sounded;
}

void alarm_disarm(void)
{
    alarm_sound();
    MPI_Waitall(alarm.neighbours, alarm.incoming, MPI_STATUSES_IGNORE);
    MPI_Waitall(alarm.neighbours, alarm.outgoing, MPI_STATUSES_IGNORE);
}
