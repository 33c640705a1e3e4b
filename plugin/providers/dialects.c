/* What each provider accepts in a schema. */
#include "providers/lower.h"

/* A grammar spells out each repetition, and llama.cpp refuses one that grows too long. */
enum { MOST_REPETITIONS = 200 };

static bool is_openai_format(const json *value)
{
    return json_string_among(value, NAMES("date-time", "time", "date", "duration", "email",
                                          "hostname", "ipv4", "ipv6", "uuid"));
}

static bool is_anthropic_format(const json *value)
{
    return is_openai_format(value) || json_string_is(value, "uri");
}

static bool is_grammar_format(const json *value)
{
    return json_string_among(value, NAMES("date-time", "time", "date", "uuid"));
}

/* With no lookaround, named group, backreference, word boundary or Unicode class. */
static bool is_simple_pattern(const json *value)
{
    str pattern = json_inner(value);
    for (size_t i = 0; i + 2 < pattern.len; i++) {
        const char *at = pattern.ptr + i;
        if (at[0] == '(' && at[1] == '?' && at[2] != ':')
            return false;
        if (at[0] == '\\' && at[1] == '\\' && (is_digit(at[2]) || strchr("bBkpP", at[2])))
            return false;
    }
    return true;
}

static bool is_number(const json *value)
{
    return json_is(value, JSON_NUMBER);
}

static bool is_zero_or_one(const json *value)
{
    return str_is(json_text(value), "0") || str_is(json_text(value), "1");
}

static bool is_small_integer(const json *value)
{
    return is_number(value) && !(value->flags & JSON_FRACTION) && value->len <= 9;
}

static bool is_few(const json *value)
{
    return is_small_integer(value) && json_to_count(value) <= MOST_REPETITIONS;
}

const dialect dialect_as_written = {0};
const dialect dialect_openai_tools = {.rules = ITEMS_REQUIRED | MODERN_TUPLES};
const dialect dialect_anthropic_tools = {.rules = MODERN_TUPLES | PLAIN_ROOT_NAMES};

const dialect dialect_openai_strict = {
    .keywords =
        (const keyword_rule[]){
            {"pattern", is_simple_pattern},
            {"format", is_openai_format},
            {"minimum", NULL},
            {"maximum", NULL},
            {"exclusiveMinimum", is_number},
            {"exclusiveMaximum", is_number},
            {"multipleOf", NULL},
            {"minItems", NULL},
            {"maxItems", NULL},
            {0},
        },
    .rules = CLOSED | ALL_REQUIRED | LOOSE_FALLBACK,
    .limits = {.properties = 5000, .enum_values = 1000, .name_bytes = 120000, .depth = 10},
};

const dialect dialect_anthropic = {
    .keywords =
        (const keyword_rule[]){
            {"pattern", is_simple_pattern},
            {"format", is_anthropic_format},
            {"minItems", is_zero_or_one},
            {0},
        },
    .rules = CLOSED | NO_CYCLES | ONE_TYPE_EACH,
    .limits = {.optional_properties = 24, .unions = 16},
};

const dialect dialect_gemini = {
    .keywords =
        (const keyword_rule[]){
            {"format", NULL},
            {"minimum", NULL},
            {"maximum", NULL},
            {"minItems", NULL},
            {"maxItems", NULL},
            {0},
        },
    .rules =
        OPTIONAL_CYCLES | TUPLES | CONST_AS_ENUM | ENUM_OF_STRINGS_AND_NUMBERS | LOOSE_FALLBACK,
};

const dialect dialect_moonshot = {
    .keywords =
        (const keyword_rule[]){
            {"minimum", NULL},
            {"maximum", NULL},
            {"minLength", NULL},
            {"maxLength", NULL},
            {"minItems", NULL},
            {"maxItems", NULL},
            {0},
        },
    .rules = INLINE_REFS | CONST_AS_ENUM | ONE_TYPE_EACH | LOOSE_FALLBACK,
};

/* Servers that turn the schema into a grammar take few patterns. Ollama also reads a tool's
 * parameters into a structure that has no place for $ref or const. */
const dialect dialect_grammar = {
    .keywords =
        (const keyword_rule[]){
            {"format", is_grammar_format},
            {"minimum", is_small_integer},
            {"maximum", is_small_integer},
            {"minLength", is_few},
            {"maxLength", is_few},
            {"minItems", is_few},
            {"maxItems", is_few},
            {0},
        },
    .rules = INLINE_REFS | TUPLES | CONST_AS_ENUM | BARE_ANY | LOOSE_FALLBACK,
};
