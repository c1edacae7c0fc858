/* How a rank that has failed stops those that are still at work. Each rank passes the alarm to
 * those 1, 2, 4... places after it, so it reaches all in a few steps and floods nobody. */
#ifndef ANYN_MPI_ALARM_H
#define ANYN_MPI_ALARM_H

#include <stdbool.h>

void alarm_arm(int rank, int ranks);
void alarm_sound(void);

/* Whether it has been sounded, here or elsewhere. If so, it is passed on. */
bool alarm_check(void);

/* Every rank must call this, since MPI may not end with messages on their way. */
void alarm_disarm(void);

#endif
