#include "cli/picture_file.h"

#include "formats/blame.h"
#include "formats/source.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <strings.h>
#include <unistd.h>

struct path {
    char text[PATH_MAX];
};

static anyn_status cannot_write(void)
{
    return FAIL(ANYN_INVALID, "cannot write the picture: %s", strerror(errno));
}

/* A symbolic link stays, and the file that it leads to is replaced. */
static anyn_status resolve(const char *path, struct path *target)
{
    if (realpath(path, target->text))
        return ANYN_OK;
    if (errno != ENOENT || !*path)
        return cannot_write();
    snprintf(target->text, sizeof target->text, "%s", path);
    return ANYN_OK;
}

static anyn_status check_replaceable(const char *target, const struct stat *facts)
{
    if (!S_ISREG(facts->st_mode))
        return FAIL(ANYN_INVALID, "is not a regular file, which the picture must be");
    /* This spares an input that was taken for the option's value. */
    const char *suffix = strrchr(target, '.');
    if (facts->st_size != 0 && (!suffix || strcasecmp(suffix, ".png") != 0))
        return FAIL(ANYN_INVALID, "exists, and a picture replaces only a file named .png");
    return access(target, W_OK) == 0 ? ANYN_OK : cannot_write();
}

/* Only what looks like a format's suffix is held to its word: not the end of tmp.X7fQ2kLm9a, nor
 * that of tolerance-0.5. */
static anyn_status check_suffix(const char *path)
{
    enum { LONGEST_SUFFIX = sizeof ".jpeg" - 1 };
    const char *suffix = strrchr(path, '.');
    if (!suffix || strchr(suffix, '/') || strlen(suffix) > LONGEST_SUFFIX ||
        !isalpha((unsigned char)suffix[1]) || strcasecmp(suffix, ".png") == 0)
        return ANYN_OK;
    return FAIL(ANYN_INVALID, "the picture is a PNG, so name it .png and not %s", suffix);
}

static anyn_status check(const char *path)
{
    if (is_standard_input(path))
        return FAIL(ANYN_INVALID, "standard output is for the report; name a file for the picture");
    struct path target;
    struct stat facts;
    TRY(resolve(path, &target));
    if (stat(path, &facts) == 0)
        TRY(check_replaceable(target.text, &facts));
    TRY(check_suffix(path));
    return access(dirname(target.text), W_OK | X_OK) == 0 ? ANYN_OK : cannot_write();
}

anyn_status picture_file_check(const char *path)
{
    return blame(path, check(path));
}

/* Those of the file that is replaced, or else what a new file would get. */
static mode_t permissions_for(const char *target)
{
    struct stat facts;
    if (stat(target, &facts) == 0)
        return facts.st_mode & ACCESSPERMS;
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

static anyn_status write_by_renaming(const char *path, const struct buffer *png)
{
    struct path target;
    TRY(resolve(path, &target));
    struct path folder = target;
    char draft[sizeof folder.text + sizeof "/.anyn-XXXXXX"];
    snprintf(draft, sizeof draft, "%s/.anyn-XXXXXX", dirname(folder.text));
    int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return cannot_write();

    fchmod(descriptor, permissions_for(target.text)); /* some file systems have none */
    FILE *file = fdopen(descriptor, "w");
    bool is_written = file && fwrite(png->data, png->size, 1, file) == 1 && fflush(file) == 0 &&
                      fsync(descriptor) == 0 && rename(draft, target.text) == 0;
    anyn_status status = is_written ? ANYN_OK : cannot_write();
    if (!is_written)
        unlink(draft);
    if (file)
        fclose(file);
    else
        close(descriptor);
    return status;
}

anyn_status picture_file_write(const char *path, const struct buffer *png)
{
    return blame(path, write_by_renaming(path, png));
}
