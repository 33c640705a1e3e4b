/* References, and whole pipeline files. */
#include "runner/pipeline.h"
#include "runner/render.h"
#include "targets.h"

static void require_faults_are_json(const fault_list *faults)
{
    arena memory = {0};
    buf text = {0};
    faults_write_json(&text, faults);
    REQUIRE(json_count(parsed(&memory, buf_str(&text))) >= (faults->errors > 0));
    buf_free(&text);
    arena_free(&memory);
}

/* Values that try to break out of each kind of place. */
static const char values[] =
    "{\"a\":\"x/../?&#\\\"${args.n}\",\"b\":\"\\r\\nInjected: 1\",\"n\":1e400,"
    "\"c\":\"-rf\",\"list\":[null,{\"a\":[]}],\"a b\":\"\\u0000\"}";

static void check_template(source *s, uint32_t flags)
{
    arena memory = {0};
    buf text = {0};
    reference_list list = {.source = s, .memory = &memory};
    const template *t = template_compile(&list, s->root, flags);
    REQUIRE(t && (!t->faulty || s->faults->errors));
    const json *given = parsed(&memory, str_of(values));
    slot inputs = {.text = json_text(given), .root = given};
    tenon_error err;
    if (!t->faulty && render(&text, t, &(frame){&inputs, given, given, false}, &err) == TENON_OK) {
        const json *value = parsed(&memory, buf_str(&text));
        REQUIRE(value || !text.len);
        bool is_plain =
            !str_find(json_text(s->root), STR("$")) && !str_find(json_text(s->root), STR("\\u"));
        REQUIRE(flags || !is_plain || json_equal(value, s->root));
        if (flags == TENON_PORT_URL && t->kind == TEMPLATE_TEXT && !str_find(s->text, STR("\\")) &&
            t->children->kind == TEMPLATE_WORDS && t->children->text.len)
            REQUIRE(!str_find(buf_str(&text), STR("\\r\\nInjected")));
    }
    buf_free(&text);
    arena_free(&memory);
}

void fuzz_reference(str input)
{
    static const uint32_t places[] = {0, TENON_PORT_URL, TENON_PORT_HEADERS, TENON_PORT_PATH,
                                      TENON_PORT_ARGUMENTS};
    fault_list faults = {0};
    source s;
    if (source_read(&s, "value.json", input.len ? input : STR(""), &faults))
        for (size_t i = 0; i < COUNT(places); i++)
            check_template(&s, places[i]);
    require_faults_are_json(&faults);
    source_free(&s);
    faults_free(&faults);
}

static void refuse_to_send(tenon_exchange *exchange, const tenon_transport_request *request,
                           void *user)
{
    (void)exchange, (void)request, (void)user;
    REQUIRE(!"checking a pipeline calls nothing");
}

/* Loading the modules takes far longer than checking a file, so one host serves the process. */
static tenon_host *shared_host(void)
{
    static tenon_host *host;
    if (!host) {
        tenon_transport transport = {.size = sizeof transport, .send = refuse_to_send};
        tenon_host_options options = {.size = sizeof options,
                                      .allow = TENON_ALLOW_FILES | TENON_ALLOW_PROCESSES,
                                      .transport = &transport};
        REQUIRE(!tenon_host_new(&host, &options, NULL) && !tenon_host_load(host, NULL, NULL));
    }
    return host;
}

/* The file is checked and never run, and can use no file outside its own corpus. */
void fuzz_pipeline(str input)
{
    pipeline_options options = {
        .check_only = true, .draft = input.len ? input : STR(""), .within = STR(PIPELINE_CORPUS)};
    fault_list faults = {0};
    pipeline *p = pipeline_load(shared_host(), PIPELINE_CORPUS "draft.yaml", options, &faults);
    REQUIRE(p ? faults.errors == 0 : faults.errors > 0);
    require_faults_are_json(&faults);
    pipeline_free(p);
    faults_free(&faults);
}
