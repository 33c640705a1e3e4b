/* The JSON reader in each of its modes, the writers, and the reader of growing text. */
#include "base/utf8.h"
#include "json/normalize.h"
#include "json/partial.h"
#include "json/tree.h"
#include "targets.h"

#include <json-c/json_tokener.h>

/* Also empties `written`. */
static void require_same_value(buf *written, const json *want)
{
    arena memory = {0};
    const json *got = parsed(&memory, buf_str(written));
    REQUIRE(got && json_equal(got, want) && json_hash(got) == json_hash(want));
    arena_free(&memory);
    buf_free(written);
}

/* json-c takes more than RFC 8259 does, so it must take whatever we do. */
static void require_json_c_takes(str text)
{
    buf copy = {0};
    buf_add(&copy, text);
    json_tokener *tokener = json_tokener_new_ex(JSON_MAX_DEPTH + 1);
    json_object_put(json_tokener_parse_ex(tokener, buf_cstr(&copy), (int)text.len + 1));
    REQUIRE(json_tokener_get_error(tokener) == json_tokener_success);
    json_tokener_free(tokener);
    buf_free(&copy);
}

static void check_value(const json *root, const json *value)
{
    buf text = {0}, scratch = {0};
    json_pointer_to(&text, root, value);
    REQUIRE(json_find(root, buf_str(&text)) == value);
    text.len = 0;
    int64_t whole;
    if (json_is(value, JSON_STRING)) {
        json_write_string(&text, json_string(value, &scratch));
        require_same_value(&text, value);
    } else if (json_to_int(&whole, value)) {
        buf_printf(&text, "%lld", (long long)whole);
        require_same_value(&text, value);
    }
    buf_free(&text);
    buf_free(&scratch);
    JSON_EACH (child, value)
        check_value(root, child);
}

static void check_strict(const json *root, str input)
{
    REQUIRE(utf8_valid_prefix(input) == input.len);
    REQUIRE(str_eq(json_text(root), str_trim(input)));
    require_json_c_takes(input);
    check_value(root, root);
    buf text = {0};
    json_write(&text, root);
    REQUIRE(!str_find(buf_str(&text), STR("\n")));
    require_same_value(&text, root);
    json_write_pretty(&text, root);
    require_same_value(&text, root);
    json_object *tree;
    if (json_to_tree(&tree, root) == TENON_OK) {
        json_write_tree(&text, tree);
        require_same_value(&text, root);
        json_object_put(tree);
    }
}

static void count_fix(const char *kind, str pointer, void *count)
{
    (void)kind, (void)pointer;
    ++*(size_t *)count;
}

static void check_lenient(const json *strict, str input)
{
    json_doc doc = {0}, again = {0};
    buf text = {0}, pointer = {0};
    size_t fixes = 0;
    const json *root = json_read(&doc, input, JSON_LENIENT);
    if (root) {
        json_normalize(&text, root, &pointer, count_fix, &fixes);
        REQUIRE(json_read(&again, buf_str(&text), JSON_ENVELOPE));
    }
    if (strict) {
        REQUIRE(root && fixes == 0);
        require_same_value(&text, strict);
    }
    json_doc_free(&doc);
    json_doc_free(&again);
    buf_free(&text);
    buf_free(&pointer);
}

void fuzz_json(str input)
{
    json_doc doc = {0}, other = {0};
    const json *root = json_read(&doc, input, JSON_STRICT);
    if (root) {
        check_strict(root, input);
    } else {
        tenon_error err;
        REQUIRE(doc.fault_at <= input.len && json_error(&doc, input, &err) && *err.message);
    }
    REQUIRE(json_read(&other, input, JSON_ENVELOPE) || !root);
    REQUIRE(json_read(&other, input, JSON_PREFIX) || !root);
    check_lenient(root, input);
    json_doc_free(&doc);
    json_doc_free(&other);
}

/* ---- Growing text. Both sides are listed as a pointer and a value a line. ---- */

/* Below this size, no token or pointer is long enough to stop the patches. */
enum { FULLY_PREVIEWED_BYTES = 1000 };

typedef struct preview {
    json_partial reader;
    buf text;
    buf lines;
} preview;

static void list_patch(const json_patch *patch, void *user)
{
    buf *lines = user;
    json_doc doc = {0};
    REQUIRE(json_read(&doc, patch->value, JSON_STRICT));
    json_doc_free(&doc);
    if (patch->append) {
        REQUIRE(str_ends(buf_str(lines), STR("\"\n")));
        lines->len -= strlen("\"\n");
    } else {
        buf_add(lines, patch->pointer);
    }
    buf_add(lines, str_after(patch->value, patch->append));
    buf_putc(lines, '\n');
}

static void list_value(buf *lines, const json *root, const json *value)
{
    json_pointer_to(lines, root, value);
    buf_add(lines, value->type == JSON_OBJECT  ? STR("{}")
                   : value->type == JSON_ARRAY ? STR("[]")
                                               : json_text(value));
    buf_putc(lines, '\n');
    JSON_EACH (child, value)
        list_value(lines, root, child);
}

static void grow(str piece, void *user)
{
    preview *p = user;
    buf_add(&p->text, piece);
    /* A model's text grows by whole characters. */
    str text = buf_str(&p->text);
    size_t valid = utf8_valid_prefix(text);
    if (text.len - valid < 4)
        text.len = valid;
    if (text.len >= p->reader.at)
        json_partial_read(&p->reader, text, list_patch, &p->lines);
}

void fuzz_partial(str input)
{
    static const size_t piece_sizes[] = {1, 7, SIZE_MAX};
    json_doc doc = {0};
    buf want = {0};
    const json *root = json_read(&doc, input, JSON_STRICT);
    if (json_type_of(root) >= JSON_ARRAY)
        list_value(&want, root, root);
    for (size_t i = 0; i < COUNT(piece_sizes); i++) {
        preview p = {0};
        in_pieces(input, piece_sizes[i], grow, &p);
        if (want.len && input.len < FULLY_PREVIEWED_BYTES)
            REQUIRE(str_eq(buf_str(&p.lines), buf_str(&want)));
        json_partial_free(&p.reader);
        buf_free(&p.text);
        buf_free(&p.lines);
    }
    json_doc_free(&doc);
    buf_free(&want);
}
