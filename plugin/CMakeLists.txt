add_subdirectory(providers)

add_library(tenon_salvage STATIC
    salvage/coerce.c salvage/extract.c salvage/fixes.c salvage/salvage.c salvage/wrapper.c)
target_include_directories(tenon_salvage PUBLIC .)
target_link_libraries(tenon_salvage PUBLIC tenon_schema)

add_library(tenon_ai STATIC
    answer.c asking.c attachments.c context.c conversation.c feedback.c hooks.c inputs.c ports.c
    preview.c route.c run.c setup.c signature.c structured.c tool_turn.c toolbox.c)
target_link_libraries(tenon_ai PUBLIC tenon_salvage tenon_providers)
