/* The schema compiler and validator, the pattern translator, and salvage. */
#include "schema/schema.h"
#include "base/utf8.h"
#include "salvage/salvage.h"
#include "schema/pattern.h"
#include "schema/shape.h"
#include "targets.h"

/* NULL if it is refused, which must come with a reason. */
static schema *compiled(str source)
{
    schema *s = NULL;
    tenon_error err = {0};
    tenon_status status = schema_compile(&s, source, &err);
    REQUIRE(status ? !s && *err.message : s != NULL);
    return s;
}

static bool agree(tenon_status a, tenon_status b)
{
    return a == b || a == TENON_LIMIT || b == TENON_LIMIT;
}

static void check_verdict(const schema *s, const json *value, arena *memory)
{
    buf text = {0};
    violation *list = NULL;
    tenon_error err;
    tenon_status verdict = schema_check(s, value);
    tenon_status explained = schema_explain(&list, memory, s, value);
    REQUIRE(agree(verdict, explained) && agree(verdict, schema_require(s, value, &err)));
    if (explained == TENON_INVALID) {
        schema_write_violations(&text, list, value, 10);
        REQUIRE(json_count(parsed(memory, buf_str(&text))) > 0);
    } else if (verdict == TENON_OK) {
        REQUIRE(schema_types(s) & schema_type_of(value));
        schema_fill_defaults(&text, s, value, NULL, NULL);
        const json *filled = parsed(memory, buf_str(&text));
        REQUIRE(filled && (schema_has_defaults(s) || json_equal(filled, value)));
    }
    /* The document is what a provider and a port get, so it must mean the same. */
    schema *copy = compiled(json_text(schema_document(s)));
    REQUIRE(copy && agree(verdict, schema_check(copy, value)));
    shape_allows(shape_of(s), value, &text);
    shape_fits(shape_of(s), shape_of(copy), &text);
    shape_write_name(&text, shape_of(s));
    schema_free(copy);
    buf_free(&text);
}

void fuzz_schema(str input)
{
    arena memory = {0};
    schema *s = compiled(take_line(&input));
    const json *value = s ? parsed(&memory, input) : NULL;
    if (value)
        check_verdict(s, value, &memory);
    schema_free(s);
    arena_free(&memory);
}

/* ---- Patterns ---- */

static tenon_status search(str source, str text)
{
    pattern_set set = {0};
    const pattern *p;
    tenon_error err;
    tenon_status status = pattern_compile(&p, &set, source, &err);
    if (!status)
        status = pattern_search(&set, p, text);
    pattern_set_free(&set);
    return status;
}

void fuzz_pattern(str input)
{
    if (utf8_valid_prefix(input) < input.len)
        return;
    str source = take_line(&input);
    tenon_status verdict = search(source, input);

    /* A group around a pattern changes nothing, and takes away the shortcut for a leading "^". */
    buf other = {0};
    buf_puts(&other, "(?:");
    buf_add(&other, source);
    buf_putc(&other, ')');
    tenon_status grouped = verdict == TENON_INVALID ? verdict : search(buf_str(&other), input);
    REQUIRE(agree(verdict, grouped) || grouped == TENON_INVALID);

    /* Any text matches itself, once its syntax characters are escaped. */
    other.len = 0;
    buf_putc(&other, '^');
    for (size_t i = 0; i < input.len; i++) {
        if (input.ptr[i] && strchr("^$\\.*+?()[]{}|/", input.ptr[i]))
            buf_putc(&other, '\\');
        buf_putc(&other, input.ptr[i]);
    }
    buf_putc(&other, '$');
    REQUIRE(search(buf_str(&other), input) == TENON_OK);
    buf_free(&other);
}

/* ---- Salvage ---- */

static void check_salvage(str answer, const expectation *want, arena *memory)
{
    salvaged result = {0};
    buf listed = {0};
    tenon_status status = salvage(&result, answer, want);
    if (status == TENON_OK) {
        const json *value = parsed(memory, result.value), *given = parsed(memory, answer);
        REQUIRE(value && !str_find(result.value, STR("\n")));
        REQUIRE(agree(schema_check(want->schema, value), TENON_OK));
        if (given && !want->wrapper.len && !schema_has_defaults(want->schema)) {
            bool untouched = json_equal(value, given);
            REQUIRE(untouched || schema_check(want->schema, given) != TENON_OK);
            REQUIRE(untouched || want->nulls_expected || result.fixes.count > 0);
        }
        buf_putc(&listed, '[');
        fixes_write(&listed, &result.fixes);
        buf_putc(&listed, ']');
        REQUIRE(parsed(memory, buf_str(&listed)));
    } else {
        REQUIRE(status == TENON_LIMIT || json_count(parsed(memory, buf_str(&result.violations))));
    }
    buf_free(&listed);
    salvaged_free(&result);
}

static void check_cut_off(const json *whole, const expectation *want)
{
    salvaged result = {0};
    size_t lengths[] = {whole->len - 1U, 1 + str_hash(json_text(whole)) % (whole->len - 1U)};
    for (size_t i = 0; i < COUNT(lengths); i++)
        REQUIRE(salvage(&result, (str){whole->text, lengths[i]}, want) != TENON_OK);
    salvaged_free(&result);
}

void fuzz_salvage(str input)
{
    schema *s = compiled(take_line(&input));
    if (!s)
        return;
    arena memory = {0};
    expectation want = {.schema = s, .tool = STR("respond")};
    check_salvage(input, &want, &memory);
    const json *whole = parsed(&memory, input);
    if (json_type_of(whole) >= JSON_ARRAY)
        check_cut_off(whole, &want);
    want.wrapper = STR("value");
    want.nulls_expected = true;
    check_salvage(input, &want, &memory);

    buf name = {0}, arguments = {0};
    REQUIRE(!salvage_call(&name, &arguments, input, s) || parsed(&memory, buf_str(&arguments)));
    buf_free(&name);
    buf_free(&arguments);
    arena_free(&memory);
    schema_free(s);
}
