add_executable(example_embed embed/embed.c)
set_target_properties(example_embed PROPERTIES
    OUTPUT_NAME embed RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
target_link_libraries(example_embed PRIVATE tenon)
add_dependencies(example_embed tenon_modules)
