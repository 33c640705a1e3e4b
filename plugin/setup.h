/* What all runs of one AI node share, worked out once from its setup inputs. */
#ifndef PLUGIN_SETUP_H
#define PLUGIN_SETUP_H

#include "salvage/salvage.h"
#include "toolbox.h"

typedef enum output_mode { MODE_AUTO, MODE_TOOL, MODE_NATIVE, MODE_PROMPT } output_mode;

/* The settings that a hook can override. */
typedef struct turn_settings {
    str model; /* empty: the provider's own */
    str system;
    const bool *tools; /* a set of the toolbox */
    tool_choice choice;
    const host_tool *chosen_tool;
    uint64_t max_iterations;
    const json *options;
} turn_settings;

typedef struct setup {
    const tenon_api *host;
    tenon_node *node;
    bool is_agent;
    output_mode mode;
    route *routes;
    size_t route_count;
    toolbox toolbox;
    signature answer; /* its schema is NULL without outputSchema */
    host_tool *before_turn, *before_step;
    schema *turn_config;
    turn_settings settings;
    arena memory;

    /* Scratch for whichever run is inside an event, so that a waiting run holds none of it. */
    json_doc doc;
    salvaged salvaged;
    buf text;
} setup;

/* For tenon_node_type. */
tenon_status setup_chat(void **prepared, const tenon_api *host, tenon_node *node,
                        const tenon_str *inputs, uint64_t unknown, tenon_error *err);
tenon_status setup_agent(void **prepared, const tenon_api *host, tenon_node *node,
                         const tenon_str *inputs, uint64_t unknown, tenon_error *err);
void setup_free(void *prepared);

/* The scratch text, emptied. */
buf *setup_text(setup *s);

/* Reads a toolChoice, a JSON string, into `settings`, whose tools are already set. */
tenon_status setup_tool_choice(turn_settings *settings, setup *s, const json *choice,
                               tenon_error *err);

#endif
