/* core/value: gives back what it is given. */
#include "stock.h"

static const tenon_port inputs[] = {
    {"value", NULL, "Any value.", TENON_PORT_REQUIRED},
};

static const tenon_port outputs[] = {
    {"value", NULL, "The same value.", TENON_PORT_MAIN | TENON_PORT_CHECKED},
};

static void start(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *in)
{
    (void)state, (void)prepared;
    host->output(run, 0, in[0]);
    host->finish(run, NULL);
}

static const tenon_node_type core_value = {
    .size = sizeof(tenon_node_type),
    .name = "core/value",
    .description = "Gives a name to a value, or builds one from references.",
    .inputs = inputs,
    .input_count = COUNT(inputs),
    .outputs = outputs,
    .output_count = COUNT(outputs),
    .start = start,
};

STOCK_MODULE(core_value);
