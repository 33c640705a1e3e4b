add_library(tenon_providers STATIC
    anthropic.c chat.c chat_reply.c gemini.c responses.c
    body.c exchange.c failure.c options.c reader.c window.c writer.c
    presets.c provider.c
    dialects.c lower.c lower_copy.c lower_refs.c lower_rewrite.c lower_view.c)
target_include_directories(tenon_providers PUBLIC ..)
target_link_libraries(tenon_providers PUBLIC tenon_json)
