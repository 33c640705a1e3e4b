add_library(test_editor_client STATIC client.c)
target_link_libraries(test_editor_client PUBLIC test_program)

tenon_add_test(editor guards test_editor_client)
tenon_add_test(editor files test_editor_client)
tenon_add_test(editor runs test_editor_client)
