#include "providers/window.h"

enum {
    SMALLEST_WINDOW = 2048,
    /* English takes about 4, and scripts of three bytes a character up to 10. */
    MOST_BYTES_PER_TOKEN = 12,
};

static size_t bytes_without_runs(str text)
{
    size_t bytes = 0;
    for (size_t i = 1; i < text.len; i++)
        bytes += text.ptr[i] != text.ptr[i - 1];
    return bytes;
}

void window_note_request(window_watch *watch, const model_request *request, bool continues)
{
    bool grows = continues && request->message_count > watch->messages &&
                 request->tool_count == watch->tools;
    size_t bytes = bytes_without_runs(request->system);
    for (size_t i = 0; i < request->message_count; i++) {
        bytes += bytes_without_runs(request->messages[i].text);
        grows &= !request->messages[i].echo.len; /* a template may leave old reasoning out */
    }
    *watch = (window_watch){.text_bytes = bytes,
                            .messages = request->message_count,
                            .tools = request->tool_count,
                            .last_tokens = grows ? watch->last_tokens : 0};
}

bool window_overflowed(window_watch *watch, uint64_t prompt_tokens)
{
    uint64_t last_tokens = watch->last_tokens;
    watch->last_tokens = prompt_tokens;
    if (!prompt_tokens || watch->text_bytes < SMALLEST_WINDOW)
        return false;
    /* One long message is cut to the very size of the window, which is a power of two by default.
     * Of several messages, the oldest go whole. */
    bool fills_a_window =
        prompt_tokens >= SMALLEST_WINDOW && (prompt_tokens & (prompt_tokens - 1)) == 0;
    return fills_a_window || prompt_tokens < last_tokens ||
           prompt_tokens < watch->text_bytes / MOST_BYTES_PER_TOKEN;
}
