/* An agent with a C function as its tool. Try: embed '{"type":"ollama","model":"qwen3"}' */
#include <stdio.h>
#include <string.h>
#include <tenon/host.h>

static void count_stock(tenon_call *call, tenon_str arguments, void *user)
{
    (void)arguments, (void)user;
    tenon_call_return(call, TENON_STR("{\"bolts\":17}"));
}

int main(int argc, char **argv)
{
    tenon_str provider = argc > 1 ? (tenon_str){argv[1], strlen(argv[1])} : TENON_STR("{}");
    tenon_str inputs = TENON_STR("{\"input\":\"We need 50 bolts. How many should we order?\","
                                 "\"outputSchema\":[{\"name\":\"order\",\"type\":\"int\","
                                 "\"required\":true}]}");
    tenon_tool tool = {sizeof tool, .name = "count_stock",
                       .description = "Counts what is in stock.", .call = count_stock};
    tenon_host *host = NULL;
    tenon_scope *scope;
    tenon_node *agent;
    tenon_run *run;
    tenon_error err;
    int64_t order = 0;
    int status = 1;
    if (tenon_host_new(&host, NULL, &err) || tenon_host_load(host, NULL, &err) ||
        tenon_scope_new(&scope, host, NULL, &err) ||
        tenon_scope_add_provider(scope, "main", provider, &err) ||
        tenon_scope_add_tool(scope, &tool, &err) ||
        tenon_node_new(&agent, scope, "ai/agent", inputs, NULL, &err) ||
        tenon_run_start(&run, agent, TENON_STR(""), NULL, &err))
        fprintf(stderr, "%s %s\n", err.path, err.message);
    else if (tenon_run_wait(run))
        fprintf(stderr, "%s\n", tenon_run_failure(run)->message.ptr);
    else if ((status = tenon_json_int(&order, tenon_run_output(run, "output"), "/order")) == 0)
        printf("order %lld bolts\n", (long long)order);
    tenon_host_free(host);
    return status;
}
