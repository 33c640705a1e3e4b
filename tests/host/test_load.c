#include "rig.h"

static const struct {
    const char *name, *path;
    tenon_status status;
    const char *message;
} refusals[] = {
    {"missing", BUILD_DIR "/none.so", TENON_NOT_FOUND, "none.so: no such file"},
    {"no library", SOURCE_DIR "/LICENSE", TENON_BAD_MODULE, "LICENSE"},
    {"no module", BUILD_DIR "/lib/libtenon.so", TENON_BAD_MODULE, "not export tenon_module_entry"},
    {"other ABI", TEST_MODULE("faulty_abi"), TENON_BAD_MODULE, "ABI version 99"},
    {"name taken", TEST_MODULE("faulty_name"), TENON_BAD_MODULE, "core_value.so"},
    {"port twice", TEST_MODULE("faulty_ports"), TENON_BAD_MODULE, "two ports with one name"},
};

START_TEST(a_faulty_module_is_refused_whole)
{
    rig r = rig_new(NULL);
    tenon_error err;
    ck_assert_int_eq(tenon_host_load(r.host, refusals[_i].path, &err), refusals[_i].status);
    assert_contains(refusals[_i].name, str_of(err.message), refusals[_i].message);
    tenon_node *node;
    ck_assert_int_eq(tenon_node_new(&node, r.scope, "test/sound", STR(""), NULL, &err),
                     TENON_NOT_FOUND);
    tenon_host_free(r.host);
}
END_TEST

START_TEST(the_stock_modules_are_found_and_loaded_once)
{
    tenon_host *host = NULL;
    ck_assert(!tenon_host_new(&host, NULL, NULL));
    ck_assert(!tenon_host_load(host, NULL, NULL) && !tenon_host_load(host, NULL, NULL));
    size_t found = 0;
    for (size_t i = 0; tenon_host_node_type(host, i); i++)
        found += strcmp(tenon_host_node_type(host, i)->name, "core/value") == 0;
    ck_assert_uint_eq(found, 1);

    tenon_scope *scope = NULL;
    tenon_node *node;
    tenon_error err;
    ck_assert(!tenon_scope_new(&scope, host, NULL, NULL));
    ck_assert_int_eq(tenon_node_new(&node, scope, "core/valeu", STR(""), NULL, &err),
                     TENON_NOT_FOUND);
    assert_contains("type", str_of(err.message), "did you mean \"core/value\"?");
    ck_assert_int_eq(tenon_node_new(&node, scope, "file/read", STR(""), NULL, &err), TENON_INVALID);
    assert_contains("files", str_of(err.message), "does not let nodes read files");
    ck_assert_int_eq(tenon_node_new(&node, scope, "process/run", STR(""), NULL, &err),
                     TENON_INVALID);
    tenon_host_free(host);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_faulty_module_is_refused_whole, refusals);
    tcase_add_test(tests, the_stock_modules_are_found_and_loaded_once);
}
