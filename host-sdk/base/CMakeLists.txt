add_library(tenon_base STATIC arena.c buf.c error.c percent.c secret.c sse.c str.c suggest.c table.c utf8.c)
target_include_directories(tenon_base PUBLIC .. ../include)
