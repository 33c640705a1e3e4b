/* Someone else's program, with Tenon as a dependency. Its argument is a provider's settings. */
#include <stdio.h>
#include <string.h>
#include <tenon/host.h>

static tenon_status ask(tenon_host *host, tenon_str provider, tenon_error *err)
{
    tenon_str inputs =
        TENON_STR("{\"input\":\"How many legs has a spider?\","
                  "\"outputSchema\":[{\"name\":\"legs\",\"type\":\"int\",\"required\":true}]}");
    tenon_scope *scope;
    tenon_node *chat;
    tenon_run *run;
    tenon_status status;
    if ((status = tenon_host_load(host, NULL, err)) ||
        (status = tenon_scope_new(&scope, host, NULL, err)) ||
        (status = tenon_scope_add_provider(scope, "main", provider, err)) ||
        (status = tenon_node_new(&chat, scope, "ai/chat", inputs, NULL, err)) ||
        (status = tenon_run_start(&run, chat, TENON_STR(""), NULL, err)))
        return status;

    int64_t legs;
    const tenon_failure *failure = tenon_run_wait(run);
    if (failure)
        printf("%s: %s\n", failure->code, failure->message.ptr);
    else if (tenon_json_int(&legs, tenon_run_output(run, "output"), "/legs") == TENON_OK)
        printf("%lld\n", (long long)legs);
    return TENON_OK;
}

int main(int argc, char **argv)
{
    tenon_str provider = argc > 1 ? (tenon_str){argv[1], strlen(argv[1])} : TENON_STR("{}");
    tenon_host *host = NULL;
    tenon_error err;
    bool failed = tenon_host_new(&host, NULL, &err) || ask(host, provider, &err);
    if (failed)
        fprintf(stderr, "%s %s\n", err.path, err.message);
    tenon_host_free(host);
    return failed;
}
