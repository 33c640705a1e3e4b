/* Fuzz targets. Each takes any bytes, and aborts if a parser breaks one of its promises. */
#ifndef FUZZ_TARGETS_H
#define FUZZ_TARGETS_H

#include "json/json.h"

typedef struct fuzz_target {
    const char *name; /* also that of its folder in corpus/ */
    void (*run)(str input);
} fuzz_target;

extern const fuzz_target fuzz_targets[];
extern const size_t fuzz_target_count;

void fuzz_json(str input);
void fuzz_partial(str input);
void fuzz_sse(str input);
void fuzz_chat(str input);
void fuzz_responses(str input);
void fuzz_anthropic(str input);
void fuzz_gemini(str input);
void fuzz_reference(str input);
void fuzz_pipeline(str input);
void fuzz_mcp(str input);
/* The first line of the input is a schema or a pattern, and the rest is held against it. */
void fuzz_salvage(str input);
void fuzz_schema(str input);
void fuzz_lowering(str input);
void fuzz_pattern(str input);

/* ---- What the targets share ---- */

#define REQUIRE(condition) ((condition) ? (void)0 : broken_promise(__FILE__, __LINE__, #condition))
_Noreturn void broken_promise(const char *file, int line, const char *condition);

/* Returns the first line, and leaves the rest in `input`. */
str take_line(str *input);

/* Strict JSON in `memory`, or NULL. */
const json *parsed(arena *memory, str text);

/* Hands over `input` in pieces of 1 to `longest` bytes, or whole for SIZE_MAX. Each is in a block
 * of its own, freed at once, so that ASan sees a read past its end or after its time. */
void in_pieces(str input, size_t longest, void (*take)(str piece, void *user), void *user);

#endif
