/* providerOptions. Only a member that both the request and the options have becomes a tree. */
#include "base/error.h"
#include "json/tree.h"
#include "providers/writer.h"

static tenon_status write_merged_object(buf *out, const json *ours, const json *theirs)
{
    json_object *tree = NULL;
    tenon_status status = json_to_tree(&tree, ours);
    if (status == TENON_OK)
        status = json_tree_merge(tree, theirs);
    if (status == TENON_OK)
        json_write_tree(out, tree);
    json_object_put(tree);
    return status;
}

static void write_items(buf *out, const json *array)
{
    JSON_EACH (item, array) {
        json_write_comma(out);
        json_write(out, item);
    }
}

/* Either value may be absent. */
static tenon_status write_member(buf *out, const json *key, const json *ours, const json *theirs)
{
    if (json_is(theirs, JSON_NULL))
        return TENON_OK;
    buf_putc(out, ',');
    buf_add(out, json_text(key));
    buf_putc(out, ':');
    if (json_is(ours, JSON_OBJECT) && json_is(theirs, JSON_OBJECT))
        return write_merged_object(out, ours, theirs);
    if (json_string_is(key, "tools") && ours && json_is(theirs, JSON_ARRAY)) {
        /* The provider's hosted tools join the node's, which the answer may depend on. */
        buf_putc(out, '[');
        write_items(out, ours);
        write_items(out, theirs);
        buf_putc(out, ']');
    } else {
        json_write(out, theirs ? theirs : ours);
    }
    return TENON_OK;
}

static tenon_status write_merged(buf *out, const json *settings, const json *options)
{
    tenon_status status = TENON_OK;
    buf scratch = {0};
    JSON_EACH (ours, settings) {
        const json *key = json_key(ours);
        if (status == TENON_OK)
            status = write_member(out, key, ours, json_member(options, json_inner(key)));
    }
    JSON_EACH (theirs, options) {
        const json *key = json_key(theirs);
        if (status == TENON_OK && !json_member(settings, json_string(key, &scratch)))
            status = write_member(out, key, NULL, theirs);
    }
    out->failed |= scratch.failed;
    buf_free(&scratch);
    return status;
}

tenon_status merge_options(buf *body, size_t from, const json *options, tenon_error *err)
{
    buf text = {0};
    json_doc doc = {0};
    buf_putc(&text, '{');
    if (body->len > from)
        buf_add(&text, str_after(buf_str(body), from + 1));
    buf_putc(&text, '}');
    body->len = from;

    tenon_status status = TENON_NO_MEMORY;
    if (!text.failed && !body->failed) {
        const json *settings = json_read(&doc, buf_str(&text), JSON_ENVELOPE);
        status = settings ? write_merged(body, settings, options) : doc.status;
    }
    if (status == TENON_NO_MEMORY)
        error_no_memory(err);
    else if (status != TENON_OK)
        status = error_set(err, TENON_INVALID, "providerOptions cannot be merged: %s",
                           doc.fault ? doc.fault : "a key has a NUL character");
    json_doc_free(&doc);
    buf_free(&text);
    return status;
}
