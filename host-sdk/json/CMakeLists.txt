# Linked statically where it can be, and never exported: json-c shares function names with jansson
# and json-glib, which a host may have loaded.
find_library(JSON_C_LIBRARY NAMES libjson-c.a json-c REQUIRED)

add_library(tenon_json STATIC
    equal.c normalize.c number.c partial.c read.c scan.c secrets.c string.c tree.c walk.c write.c)
target_link_libraries(tenon_json PUBLIC tenon_base ${JSON_C_LIBRARY} m)
target_link_options(tenon_json INTERFACE LINKER:--exclude-libs,libjson-c.a)
