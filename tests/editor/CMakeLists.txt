add_library(test_editor_client STATIC client.c)
target_link_libraries(test_editor_client PUBLIC test_program)

tenon_add_test(editor guards test_editor_client)
tenon_add_test(editor files test_editor_client)
tenon_add_test(editor runs test_editor_client)
tenon_add_test(editor keys test_editor_client)
tenon_add_test(editor servers test_editor_client)
target_compile_definitions(test_editor_servers
    PRIVATE MOCK_SERVER="$<TARGET_FILE:mock_mcp_server>")
add_dependencies(test_editor_servers mock_mcp_server)
