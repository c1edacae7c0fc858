#include "cli/command.h"
#include "jobs/shared/json.h"
#include "server/server.h"

static struct server_settings settings = SERVER_DEFAULTS;

static enum exit_status run(const struct invocation *call)
{
    static struct server server;
    settings.device = call->device;
    if (server_start(&server, &settings) != ANYN_OK)
        return complain();
    if (call->json) {
        struct json json;
        json_start(&json, stdout);
        json_set(&json, "url", json_text(server.url.text));
        json_set(&json, "needs_token", json_flag(server.needs_token));
        json_finish(&json);
    } else {
        printf("Serving at %s%s\n", server.url.text, server.needs_token ? " with a token" : "");
    }
    fflush(stdout);
    server_run(&server);
    return EXIT_YES;
}

const struct command serve_command = {
    .name = "serve",
    .summary = "these jobs on a web page and an HTTP API, with the GPU kept warm",
    .details =
        "Prints its address, and serves until Ctrl-C or SIGTERM. The page is at /, and\n"
        "/openapi.json describes the API, whose parameters and reports are those of the\n"
        "commands. Only this machine can connect unless --listen says otherwise. --device is\n"
        "for the requests that name none.\n",
    .examples = "  anyn serve\n"
                "  anyn serve --port 8080 --device gpu --max-upload 20e9\n"
                "  anyn serve --listen 0.0.0.0 --token-file token.txt\n",
    .options = {{listening_settings, &settings}, {limit_settings, &settings.limits}},
    .run = run,
};
