/* A team's exchanges, as MPI's collectives over all ranks. */
#ifndef ANYN_MPI_EXCHANGE_H
#define ANYN_MPI_EXCHANGE_H

#include "jobs/shared/team.h"

/* Meets the others, and then makes the exchange. */
anyn_status exchange_make(struct exchange exchange);

#endif
