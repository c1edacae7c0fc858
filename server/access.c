#include "server/access.h"

#include "formats/blame.h"
#include "formats/source.h"
#include "server/address.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>
#include <unistd.h>

enum { SHORTEST_TOKEN = 16, LONGEST_TOKEN = 256 };

static struct {
    char token[LONGEST_TOKEN + 1]; /* padded with zeros */
    bool is_loopback;
    char own_name[HOST_NAME_MAX + 1];
    struct host_names hosts;
} rules;

/* ---- The token ----------------------------------------------------------------------------- */

static anyn_status keep_token(const char *text, size_t length)
{
    while (length != 0 && isspace((unsigned char)text[length - 1]))
        length--;
    bool is_plain = true;
    for (size_t i = 0; i < length; i++)
        is_plain &= isgraph((unsigned char)text[i]) != 0;
    if (length < SHORTEST_TOKEN || length > LONGEST_TOKEN || !is_plain)
        return FAIL(ANYN_INVALID, "a token is %d to %d characters of ASCII, with no spaces",
                    SHORTEST_TOKEN, LONGEST_TOKEN);
    memcpy(rules.token, text, length);
    return ANYN_OK;
}

static anyn_status read_token(const char *path)
{
    struct source file;
    anyn_status status = source_open(&file, path);
    if (status == ANYN_OK)
        status = keep_token((const char *)file.head, file.head_bytes);
    source_close(&file);
    return blame(path, status);
}

static anyn_status find_token(const char *path)
{
    static const char variable[] = "ANYN_TOKEN";
    char *text = getenv(variable);
    if (path)
        TRY(read_token(path));
    else if (text)
        TRY(blame(variable, keep_token(text, strlen(text))));
    if (text)
        explicit_bzero(text, strlen(text)); /* decoders inherit the environment */
    return ANYN_OK;
}

anyn_status access_start(const struct server_settings *settings, bool is_loopback)
{
    rules.is_loopback = is_loopback;
    rules.hosts = settings->hosts;
    gethostname(rules.own_name, sizeof rules.own_name - 1);
    TRY(find_token(settings->token_file));
    if (!is_loopback && !access_needs_token())
        return FAIL(ANYN_INVALID,
                    "other machines could reach %s, so it needs a token: set ANYN_TOKEN or give "
                    "--token-file. `openssl rand -hex 16` makes one",
                    settings->address);
    return ANYN_OK;
}

bool access_needs_token(void)
{
    return rules.token[0] != '\0';
}

/* Its time depends on neither the token's characters nor its length. */
static bool is_token(const char *offered)
{
    char padded[sizeof rules.token] = {0};
    memcpy(padded, offered, strnlen(offered, sizeof padded));
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < sizeof padded; i++)
        difference |= padded[i] ^ rules.token[i];
    return difference == 0;
}

/* What follows the prefix, in any case; or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return text && strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static enum refusal check_token(const char *authorization)
{
    const char *offered = after(authorization, "Bearer ");
    if (!offered)
        return FAIL(NO_TOKEN, "this server needs its token, as `Authorization: Bearer TOKEN`");
    return is_token(offered) ? ACCEPTED : FAIL(NO_TOKEN, "the token is wrong");
}

/* ---- Hosts and origins --------------------------------------------------------------------- */

/* No other site can be served from a number that leads here. */
static bool is_own_name(const char *name)
{
    union address address;
    if (address_parse(&address, name, 0))
        return !rules.is_loopback || address_is_loopback(&address);
    for (int i = 0; i < rules.hosts.count; i++)
        if (strcasecmp(name, rules.hosts.names[i]) == 0)
            return true;
    return !rules.is_loopback && strcasecmp(name, rules.own_name) == 0;
}

/* Any port will do, since a tunnel may have changed it. */
enum refusal access_check_host(struct MHD_Connection *connection)
{
    const char *host = header_of(connection, MHD_HTTP_HEADER_HOST);
    char name[256];
    int end = 0;
    if (host && sscanf(host, "[%255[^]]]%n", name, &end) != 1)
        sscanf(host, "%255[^:]%n", name, &end);
    const char *port = end != 0 ? host + end + (host[end] == ':') : NULL;
    if (!port || port[strspn(port, "0123456789")] != '\0')
        return FAIL(FORBIDDEN, "the request needs a Host header, with a name and perhaps a port");
    if (!is_own_name(name))
        return FAIL(FORBIDDEN, "'%s' is not a name of this server; --allow-host adds one", name);
    return ACCEPTED;
}

/* A proxy in front may have added TLS. */
static bool is_same_origin(const char *origin, const char *host)
{
    const char *rest = after(origin, "http://");
    if (!rest)
        rest = after(origin, "https://");
    return rest && strcasecmp(rest, host) == 0;
}

enum refusal access_check_caller(struct MHD_Connection *connection)
{
    /* An image or a link on another site sends no Origin, but does send the second. */
    const char *origin = header_of(connection, MHD_HTTP_HEADER_ORIGIN);
    const char *site = header_of(connection, "Sec-Fetch-Site");
    if ((origin && !is_same_origin(origin, header_of(connection, MHD_HTTP_HEADER_HOST))) ||
        (site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0))
        return FAIL(FORBIDDEN, "pages from other sites may not use this server");
    return access_needs_token() ? check_token(header_of(connection, MHD_HTTP_HEADER_AUTHORIZATION))
                                : ACCEPTED;
}
