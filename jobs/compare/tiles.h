/* Comparing arrays that are not both in C order, with one call for each tile. That call cannot say
 * everything: of a tile as stored, not which of equal errors comes first in C order; of a gathered
 * one, not the region. The few tiles that may change those are compared again, each as a C array.
 */
#ifndef ANYN_JOBS_COMPARE_TILES_H
#define ANYN_JOBS_COMPARE_TILES_H

#include "jobs/shared/scan.h"

/* `places` holds a report's pairs, errors and region, and `partial` the rest. */
anyn_status tiles_start(anyn_compare_partial *partial, anyn_report *places, const struct item *item,
                        anyn_comparison comparison);
anyn_status tiles_add(anyn_compare_partial *partial, anyn_report *places, struct chunk chunk,
                      anyn_comparison comparison, const anyn_options *options);
void tiles_merge_places(anyn_report *places, const anyn_report *other);

/* Corrects the report that the partial gave. */
void tiles_finish(anyn_report *report, const anyn_report *places, const struct item *item);

#endif
