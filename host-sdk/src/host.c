#include "src/host.h"

#include "src/call.h"
#include "src/http/pool.h"
#include "src/http/settings.h"
#include "src/run.h"
#include "src/scope.h"

#include <stdlib.h>

void copy_sized(void *out, size_t size, const void *given)
{
    memset(out, 0, size);
    if (!given)
        return;
    uint32_t given_size;
    memcpy(&given_size, given, sizeof given_size);
    memcpy(out, given, given_size && given_size < size ? given_size : size);
}

const char *tenon_version(void)
{
    return TENON_VERSION;
}

tenon_status tenon_host_new(tenon_host **out, const tenon_host_options *options, tenon_error *err)
{
    tenon_host_options given;
    copy_sized(&given, sizeof given, options);
    if (given.transport && !given.transport->send)
        return error_set(err, TENON_INVALID, "the transport has no send function");
    tenon_host *host = calloc(1, sizeof *host);
    if (!host)
        return error_no_memory(err);
    tenon_status status = loop_open(&host->loop, given.uv_loop, &host->read_mail, err);
    if (status) {
        free(host);
        return status;
    }
    host->allow = given.allow;
    host->idle = true;
    host->root.host = host;
    copy_sized(&host->transport, sizeof host->transport, given.transport);
    if (!mailbox_open(host)) {
        tenon_host_free(host);
        return error_no_memory(err);
    }
    *out = host;
    return TENON_OK;
}

/* Outermost first, so that a tool that is cancelled can still free the runs that it started. */
static void free_groups(tenon_host *host)
{
    for (list_link *link; (link = list_shift(&host->root.children));) {
        tenon_group *group = OWNER(link, tenon_group, sibling);
        if (group->kind == GROUP_RUN)
            tenon_run_free(OWNER(group, tenon_run, group));
        else if (group->kind == GROUP_PLAIN)
            tenon_group_free(group);
        else
            group_close(group);
    }
}

void tenon_host_free(tenon_host *host)
{
    if (!host)
        return;
    free_groups(host);
    mailbox_close(host);
    for (list_link *link; (link = list_shift(&host->scopes));)
        tenon_scope_free(OWNER(link, tenon_scope, link));
    pool_free(host->pool);
    loop_close(&host->loop);
    registry_free(&host->registry);
    json_doc_free(&host->doc);
    buf_free(&host->path);
    free(host);
}

tenon_status tenon_host_load(tenon_host *host, const char *path, tenon_error *err)
{
    return registry_load(&host->registry, path, err);
}

tenon_status tenon_host_add_module(tenon_host *host, const tenon_module *entry, tenon_error *err)
{
    return registry_add(&host->registry, entry, err);
}

const tenon_node_type *tenon_host_node_type(const tenon_host *host, size_t index)
{
    return index < host->registry.kind_count ? &host->registry.kinds[index]->type : NULL;
}

tenon_str tenon_host_provider_schema(tenon_host *host)
{
    buf *text = &host->registry.provider_schema;
    if (!text->len)
        settings_write_schema(text, &host->registry);
    if (text->failed)
        buf_free(text);
    return buf_str(text);
}

void tenon_host_run(tenon_host *host)
{
    loop_run_until(&host->loop, &host->idle);
}

int tenon_host_fd(const tenon_host *host)
{
    return uv_backend_fd(host->loop.uv);
}

int tenon_host_timeout(const tenon_host *host)
{
    return loop_timeout(&host->loop);
}

void tenon_host_step(tenon_host *host)
{
    loop_step(&host->loop);
}
