/* A module that the build makes faulty in one way or another. */
#include <tenon/plugin.h>

#ifndef ABI
#define ABI TENON_ABI
#endif
#ifndef NAME
#define NAME "test/faulty"
#endif
#ifndef SECOND_PORT
#define SECOND_PORT "b"
#endif

static void start(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *inputs)
{
    (void)state, (void)prepared, (void)inputs;
    host->finish(run, NULL);
}

static const tenon_port ports[] = {{.name = "a"}, {.name = SECOND_PORT}};
static const tenon_node_type sound = {sizeof sound, "test/sound", .start = start};
static const tenon_node_type faulty = {sizeof faulty, NAME, "", ports, 2, .start = start};
static const tenon_node_type *const nodes[] = {&sound, &faulty};

const tenon_module tenon_module_entry = {ABI, sizeof(tenon_module), nodes, .node_count = 2};
