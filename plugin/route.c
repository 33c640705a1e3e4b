#include "route.h"

#include "base/error.h"

#include <stdlib.h>

typedef struct lesson {
    struct lesson *next;
    uint64_t subject;
    rejection rejected;
} lesson;

/* Options can differ with every run, so the oldest lessons are forgotten. */
enum { MOST_LESSONS = 64 };

tenon_status route_open(route *r, arena *memory, const tenon_api *host, tenon_node *node, str name,
                        tenon_error *err)
{
    tenon_provider_info info = {.size = sizeof info};
    const json *settings = NULL;
    tenon_status status = host->provider(node, name, &info, err);
    if (status == TENON_OK)
        status = json_load(&settings, memory, info.settings, err);
    if (status != TENON_OK)
        return status == TENON_NOT_FOUND ? TENON_INVALID : status;
    r->type = json_inner(json_get(settings, "type"));
    return provider_open(&r->provider, &info, err);
}

static void forget(lesson **from)
{
    for (lesson *next; *from; *from = next) {
        next = (*from)->next;
        free(*from);
    }
}

void route_close(route *r)
{
    provider_free(r->provider);
    forget(&r->lessons);
}

static uint64_t subject_of(str model, const json *options)
{
    return str_hash(model) ^ json_hash(options);
}

abilities route_abilities(const route *r, str model, const json *options)
{
    abilities can = provider_abilities(r->provider, model, options);
    uint64_t subject = r->lessons ? subject_of(model, options) : 0;
    for (const lesson *l = r->lessons; l; l = l->next) {
        if (l->subject != subject)
            continue;
        can.tools &= l->rejected != REJECTS_TOOLS;
        can.force_tool &= l->rejected != REJECTS_FORCING;
        can.native_schema &= l->rejected != REJECTS_NATIVE;
        can.native_schema_with_tools &= l->rejected != REJECTS_NATIVE_WITH_TOOLS;
    }
    return can;
}

bool route_learn(route *r, str model, const json *options, rejection rejected)
{
    lesson learnt = {.subject = subject_of(model, options), .rejected = rejected};
    lesson **link = &r->lessons;
    for (size_t count = 1; *link && count < MOST_LESSONS; link = &(*link)->next, count++)
        if ((*link)->subject == learnt.subject && (*link)->rejected == rejected)
            return true;
    forget(link);
    learnt.next = r->lessons;
    lesson *kept = malloc(sizeof *kept);
    if (!kept)
        return false;
    *kept = learnt;
    r->lessons = kept;
    return true;
}
