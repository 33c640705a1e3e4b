pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)

add_library(tenon_schema STATIC
    compile.c defaults.c field_list.c format.c keywords.c link.c names.c pattern.c pattern_syntax.c
    schema.c shape.c shape_fit.c uri.c validate.c validate_container.c validate_logic.c
    validate_scalar.c violations.c)
target_link_libraries(tenon_schema PUBLIC tenon_json PRIVATE PkgConfig::PCRE2)
