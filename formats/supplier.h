/* Stands between a job and its files, for a front whose users are strangers. With one in the
 * reading, a path is only a name, and the file system is never consulted. */
#ifndef ANYN_FORMATS_SUPPLIER_H
#define ANYN_FORMATS_SUPPLIER_H

#include "formats/file.h"

struct supplier {
    /* In place of source_connect. */
    anyn_status (*connect)(struct supplier *supplier, const char *name, struct source *source);

    /* In place of the format's list_arrays. Unless it calls that, it sets is_listed_elsewhere, and
     * its arrays can be read in any order. Two files may be listed at once. */
    anyn_status (*list)(struct supplier *supplier, struct array_file *file,
                        const struct reading *reading);
};

#endif
