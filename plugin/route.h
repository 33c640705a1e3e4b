/* A provider that a node may use, and what the node has learnt about it. */
#ifndef PLUGIN_ROUTE_H
#define PLUGIN_ROUTE_H

#include "providers/provider.h"

typedef struct route {
    provider *provider;
    size_t index; /* among the node's routes, in fallback order */
    str type;
    struct lesson *lessons;
} route;

/* `name` empty: the default provider. `memory` outlives the route. */
tenon_status route_open(route *r, arena *memory, const tenon_api *host, tenon_node *node, str name,
                        tenon_error *err);
void route_close(route *r);

/* What the provider's tables say, less what it has rejected for this model and these options. */
abilities route_abilities(const route *r, str model, const json *options);

/* Remembers a rejection for all later runs. False if memory ran out. */
bool route_learn(route *r, str model, const json *options, rejection rejected);

#endif
