/* What is stored comes back byte for byte, and has no secret in it. */
#include "runner/journal/basis.h"
#include "runner/journal/take.h"
#include "support/random.h"
#include "support/test.h"

#define SECRET "p\"ss/w0rd"
#define LONGER "p\"ss/w0rd-longer"

static void write_tricky(buf *out, uint64_t *seed)
{
    static const char *const pieces[] = {
        SECRET,
        "p\\\"ss/w0rd",
        "p%22ss%2Fw0rd",
        LONGER,
        "${env.A}",
        "${env.A|url}",
        "${env.}",
        "${env.",
        "${",
        "$",
        "}",
        "A}",
        "p",
        "\n",
        "\r\n",
        " ",
        "\xFF",
        "\xC3\xA9",
    };
    for (size_t count = random_below(seed, 8); count; count--)
        buf_puts(out, RANDOM_ITEM(seed, pieces));
}

START_TEST(masking_hides_secrets_and_is_undone_exactly)
{
    mask m = {0};
    mask_add(&m, STR("A"), STR(SECRET));
    mask_add(&m, STR("AB"), STR(LONGER));
    for (uint64_t seed = 1, i = 0; i < 5000; i++) {
        buf text = {0}, stored = {0}, restored = {0};
        write_tricky(&text, &seed);
        mask_store(&stored, &m, buf_str(&text));
        mask_restore(&restored, &m, buf_str(&stored));
        ck_assert_msg(!str_find(buf_str(&stored), STR("w0rd")), "%s", buf_cstr(&stored));
        assert_text(buf_cstr(&stored), buf_str(&restored), buf_cstr(&text));
        buf_free(&text);
        buf_free(&stored);
        buf_free(&restored);
    }
    mask_free(&m);
}
END_TEST

START_TEST(a_reply_survives_a_recording)
{
    for (uint64_t seed = 2, i = 0; i < 2000; i++) {
        deed_result kept = {.status = 3}, read = {0};
        buf text = {0}, pretty = {0};
        json_doc doc = {0};
        write_tricky(&kept.meta, &seed);
        random_value(&kept.data, &seed, 3);
        if (i % 2)
            write_tricky(&kept.data, &seed);
        take_write_reply(&text, &(deed){.kind = TENON_OPERATION_PROCESS}, &kept);
        json_write_pretty(&pretty, json_read(&doc, buf_str(&text), JSON_STRICT));
        ck_assert(take_read_reply(&read, json_read(&doc, buf_str(&pretty), JSON_STRICT)));
        assert_text("data", buf_str(&read.data), buf_cstr(&kept.data));
        assert_text("meta", buf_str(&read.meta), buf_cstr(&kept.meta));
        result_free(&kept);
        result_free(&read);
        buf_free(&text);
        buf_free(&pretty);
        json_doc_free(&doc);
    }
}
END_TEST

static const struct {
    const char *variable, *value;
    bool secret;
} variables[] = {
    {"SHOP_TOKEN", "opensesame", true},    {"dbPassword", "opensesame", true},
    {"HOOK", "https://a.example/b", true}, {"SHOP", "a1b2c3d4e5f6", true},
    {"MODEL", "claude-sonnet-4-5", false}, {"LANGUAGE", "Portuguese", false},
    {"AUTHOR", "Ada Lovelace", false},     {"SORT_KEY", "name", false},
};

START_TEST(a_variable_is_secret_by_its_name_or_its_look)
{
    ck_assert_msg(mask_suits(str_of(variables[_i].variable), str_of(variables[_i].value)) ==
                      variables[_i].secret,
                  "%s", variables[_i].variable);
}
END_TEST

START_TEST(a_url_loses_its_password_and_keys)
{
    buf out = {0};
    mask_url(&out, &(mask){0}, STR("GET https://me:pw@a.example/b@c?keyword=x&api_key=y&sig=z&n"));
    assert_text("url", buf_str(&out),
                "GET https://***@a.example/b@c?keyword=x&api_key=***&sig=***&n");
    buf_free(&out);
}
END_TEST

static uint64_t basis_of(const char *target, const char *body)
{
    deed call = {.kind = TENON_OPERATION_MODEL};
    buf_puts(&call.target, target);
    buf_puts(&call.body, body);
    uint64_t digest = basis_digest(&(basis){.given = 1}, &call);
    deed_free(&call);
    return digest;
}

START_TEST(a_reply_answers_no_call_of_another_kind)
{
    uint64_t turn = basis_of("a /chat", "{\"messages\":[{},{},{}]}");
    ck_assert(turn == basis_of("a /chat", "{\"messages\":[{},{},{\"a\":1}],\"stop\":[\"x\"]}"));
    ck_assert(turn != basis_of("a /chat", "{\"messages\":[{},{}]}"));
    ck_assert(turn != basis_of("a /chat", "{\"messages\":[{},{},{}],\"tools\":[{}]}"));
    ck_assert(turn != basis_of("b /chat", "{\"messages\":[{},{},{}]}"));
    ck_assert_uint_eq(basis_of("a /chat", "no JSON"), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_reply_answers_no_call_of_another_kind);
    tcase_add_test(tests, masking_hides_secrets_and_is_undone_exactly);
    tcase_add_test(tests, a_reply_survives_a_recording);
    add_table_test(tests, a_variable_is_secret_by_its_name_or_its_look, variables);
    tcase_add_test(tests, a_url_loses_its_password_and_keys);
}
