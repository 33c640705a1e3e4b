/* The stages from a document to its rules. Each returns false, or NULL, after a fault. */
#ifndef SCHEMA_COMPILE_H
#define SCHEMA_COMPILE_H

#include "schema/rule.h"

typedef struct pending_ref {
    struct pending_ref *next;
    rule *from;
    const json *keyword;
    bool is_dynamic;
} pending_ref;

/* Set `schema` and `err`, and zero the rest. */
typedef struct compiler {
    schema *schema;
    tenon_error *err;
    tenon_status status;
    const json *fault_at;

    rule **rules; /* by position in the document's index */
    table named;  /* rules by URI */
    pending_ref *pending;
    buf scratch;
    arena temporary;
} compiler;

/* ---- compile.c ---- */

/* Compiles schema->document. `rules` stays good until compiler_free. */
bool compile_document(compiler *c);
void compiler_free(compiler *c);

rule *compile_rule(compiler *c, const json *source, resource *within);
/* Keeps the first fault only. Both return false. */
bool compile_fault(compiler *c, const json *at, const char *words, ...)
    __attribute__((format(printf, 3, 4)));
bool compile_no_memory(compiler *c);
/* Zeroed memory that lasts as long as the schema. */
void *compile_alloc(compiler *c, size_t count, size_t item_size);
/* A string's text, which lasts as long as the schema. */
str compile_text(compiler *c, const json *string);

/* ---- keywords.c ---- */

bool compile_keywords(compiler *c, rule *r);
/* The types that JSON Schema calls `name`, or 0. */
unsigned types_named(str name);

/* ---- link.c ---- */

/* Gives a rule its resource, and the names that its $id and anchors make. */
bool link_identify(compiler *c, rule *r, resource *within);
/* Lets a reference find a member of $defs without searching for it. */
bool link_definition(compiler *c, const rule *owner, const json *keyword, rule *definition);
/* Resolves the references, refuses endless ones, and works out each rule's `possible`. */
bool link_rules(compiler *c);

#endif
