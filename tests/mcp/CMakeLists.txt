add_library(test_mcp_mock STATIC mock.c)
target_link_libraries(test_mcp_mock PUBLIC tenon_json)

add_executable(mock_mcp_server mock_stdio.c)
set_target_properties(mock_mcp_server PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(mock_mcp_server PRIVATE test_mcp_mock)

tenon_add_test(mcp message tenon_runner)
tenon_add_test(mcp http test_scripted_model test_mcp_mock)
tenon_add_test(mcp stdio test_scripted_model)
target_compile_definitions(test_mcp_stdio PRIVATE MOCK_SERVER="$<TARGET_FILE:mock_mcp_server>")
add_dependencies(test_mcp_stdio mock_mcp_server)

# It needs packages from npm, so the script `official` runs it and CTest does not.
add_executable(test_mcp_official test_official.c)
set_target_properties(test_mcp_official PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(test_mcp_official PRIVATE test_scripted_model)
