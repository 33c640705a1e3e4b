pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)

add_library(journal_shop STATIC shop.c)
target_link_libraries(journal_shop PUBLIC test_program PkgConfig::SQLITE)

foreach(name approval crash limits programs replay resume rows)
    tenon_add_test(journal ${name} journal_shop)
endforeach()
if(TENON_SANITIZE)
    target_compile_definitions(journal_shop PUBLIC TENON_SANITIZED)
endif()
tenon_add_test(journal stored tenon_runner)
tenon_add_test(journal intercept host_rig)
