#include "toolbox.h"

#include "base/error.h"
#include "base/suggest.h"

#include <stdlib.h>

enum { LONGEST_NAME = 64, ROOM_FOR_A_NUMBER = 8 };

static bool fits_name(char c, size_t at)
{
    return is_letter(c) || c == '_' || (at > 0 && (is_digit(c) || c == '-'));
}

str safe_tool_name(arena *memory, str name)
{
    char safe[LONGEST_NAME] = {'_'};
    size_t len = !name.len || !fits_name(name.ptr[0], 0);
    for (size_t i = 0; i < name.len && len < sizeof safe; i++, len++)
        safe[len] = (char)(fits_name(name.ptr[i], len) ? name.ptr[i] : '_');
    return str_eq(name, (str){safe, len}) ? name : arena_copy(memory, (str){safe, len});
}

static bool is_taken(const toolbox *box, const host_tool *tool, str name)
{
    const host_tool *owner = table_get(&box->by_name, name);
    return str_is(name, RESPOND) || (owner && owner != tool) ||
           table_get(&box->by_model_name, name);
}

static bool name_for_model(toolbox *box, host_tool *tool)
{
    str name = safe_tool_name(&box->memory, tool->name), stem = name;
    if (stem.len > LONGEST_NAME - ROOM_FOR_A_NUMBER)
        stem.len = LONGEST_NAME - ROOM_FOR_A_NUMBER;
    buf numbered = {0};
    for (size_t n = 2; is_taken(box, tool, name) && !numbered.failed && !box->memory.failed; n++) {
        numbered.len = 0;
        buf_printf(&numbered, "%.*s_%zu", STR_ARG(stem), n);
        name = arena_copy(&box->memory, buf_str(&numbered));
    }
    bool named = !numbered.failed && !box->memory.failed;
    buf_free(&numbered);
    tool->signature.name = name;
    return named && table_put(&box->by_model_name, name, tool);
}

tenon_status toolbox_open(toolbox *box, const tenon_api *host, tenon_node *node, size_t route_count,
                          tenon_error *err)
{
    size_t capacity = 0;
    for (tenon_tool_info info = {.size = sizeof info}; host->tool(node, box->count, &info);) {
        if (!array_grow(&box->tools, &capacity, box->count, sizeof *box->tools))
            return error_no_memory(err);
        box->tools[box->count++] = (host_tool){
            .name = info.name,
            .parameters = info.parameters.len ? info.parameters : STR("[]"),
            .offered = info.offered,
            .signature = {.description = info.description,
                          .use = USE_HOST_TOOL,
                          .route_count = route_count},
        };
    }
    for (size_t i = 0; i < box->count; i++)
        if (!table_put(&box->by_name, box->tools[i].name, &box->tools[i]))
            return error_no_memory(err);
    for (size_t i = 0; i < box->count; i++)
        if (!name_for_model(box, &box->tools[i]))
            return error_no_memory(err);
    return TENON_OK;
}

void toolbox_close(toolbox *box)
{
    for (size_t i = 0; i < box->count; i++)
        signature_free(&box->tools[i].signature);
    free(box->tools);
    table_free(&box->by_name);
    table_free(&box->by_model_name);
    arena_free(&box->memory);
}

tenon_status toolbox_find(host_tool **out, const toolbox *box, str name, tenon_error *err)
{
    if ((*out = table_get(&box->by_name, name)))
        return TENON_OK;
    suggestion near = {.wrong = name};
    for (size_t i = 0; i < box->count; i++)
        suggest_consider(&near, box->tools[i].name);
    error_set(err, TENON_INVALID, "there is no tool \"%.*s\"" SUGGEST_FORMAT, STR_ARG(name),
              SUGGEST_ARG(near));
    return TENON_INVALID;
}

static tenon_status select_one(bool *set, const toolbox *box, str name, tenon_error *err)
{
    bool matched = false;
    for (size_t i = 0; str_ends(name, STR("*")) && i < box->count; i++)
        if (str_starts(box->tools[i].name, (str){name.ptr, name.len - 1}))
            matched = set[i] = true;
    host_tool *tool = NULL;
    tenon_status status = matched ? TENON_OK : toolbox_find(&tool, box, name, err);
    if (tool)
        set[tool - box->tools] = true;
    return status;
}

tenon_status toolbox_select(bool *set, const toolbox *box, const json *names, tenon_error *err)
{
    buf scratch = {0};
    tenon_status status = TENON_OK;
    JSON_EACH (item, names) {
        str name = json_string(item, &scratch);
        status = scratch.failed ? error_no_memory(err) : select_one(set, box, name, err);
        if (status != TENON_OK) {
            json_error_at(status, names, item, err);
            break;
        }
    }
    buf_free(&scratch);
    return status;
}

tenon_status host_tool_form(const tool_form **out, host_tool *tool, const route *r,
                            tenon_error *err)
{
    tenon_status status = tool->signature.schema
                              ? TENON_OK
                              : signature_compile(&tool->signature, tool->parameters, err);
    return status == TENON_OK ? signature_as_tool(out, &tool->signature, r, err) : status;
}
