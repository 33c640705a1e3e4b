add_test(NAME docs_manual
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py $<TARGET_FILE:tenon_cli>)
