/* A caller's two views of one shape: checked, placed, and ready to traverse. */
#ifndef ANYN_VIEWS_PAIR_H
#define ANYN_VIEWS_PAIR_H

#include "views/traverse.h"

struct view_pair {
    struct view views[2]; /* with merged axes */
    struct box box;       /* with the axes as they were given; unset if the views are empty */
    struct placement placement;
    const anyn_options *options;
};

anyn_status view_pair_of(struct view_pair *pair, const anyn_view *a, const anyn_view *b,
                         const anyn_options *options);

/* The pair is not empty. */
static inline struct traversal traversal_of(const struct view_pair *pair, block_function *take,
                                            void *context)
{
    return (struct traversal){pair->views,
                              2,
                              &pair->box,
                              &pair->placement,
                              .take = take,
                              .context = context,
                              .options = pair->options};
}

#endif
