tenon_add_test(json read)
tenon_add_test(json values)
tenon_add_test(json partial)
