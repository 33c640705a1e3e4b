/* Rows from CSV, as spreadsheets and people save it. */
#include "support/program.h"
#include "support/random.h"
#include "support/test.h"

#include <uchar.h>

#define TYPED                                                                                      \
    "inputs: [{name: order_id, type: string, required: true}, {name: sum, type: float},\n"         \
    "         {name: paid, type: bool}, {name: note, type: string}]\n"
#define ECHO                                                                                       \
    "nodes: {a: {uses: core/value, with: {value: '${inputs}'}}}\noutputs: {v: '${a.value}'}"
#define CLEAN "{\"order_id\":\"00123\",\"sum\":1.5}"

static program run_on(const char *pipeline, const char *name, str text)
{
    program p = program_open();
    program_write(&p, "p.yaml", pipeline);
    program_write_bytes(&p, name, text);
    PROGRAM_RUN(&p, "batch", "p.yaml", "--rows", name);
    return p;
}

static const struct {
    const char *name, *text, *want;
} readings[] = {
    {"clean", "order_id,sum\n00123,1.5\n", CLEAN},
    {"BOM and CRLF", "\xEF\xBB\xBForder_id,sum\r\n00123,1.5\r\n", CLEAN},
    {"CR alone", "order_id,sum\r00123,1.5", CLEAN},
    {"semicolons", "sep=;\norder_id;sum\n00123;1,5\n", CLEAN},
    {"a stated separator", "\xEF\xBB\xBF\"SEP=^\"\r\norder_id^sum\r\n00123^1.5\r\n", CLEAN},
    {"tabs and a decimal comma", "order_id\tsum\n00123\t1,5\n", CLEAN},
    {"tabs and three decimals", "sum\torder_id\n1.500\t00123\n", CLEAN},
    {"tabs", "order_id\tsum\n00123\t1.5\n", CLEAN},
    {"spaced", "order_id, sum\n\"00123\", 1.5\n", CLEAN},
    {"other case", "Order ID , SUM\n00123,1.5\n", CLEAN},
    {"a title and empty rows", "Orders,,\n,,\n\norder_id,sum,\n,,\n00123,1.5,\n\n,,\n", CLEAN},
    {"a title that is an input", "Order ID\norder_id,sum\n00123,1.5\n", CLEAN},
    {"extra columns", ",\"two\nlines\",sum,order_id\n0,\xFF,1.5,00123\n", CLEAN},
    {"a repeated header", "order_id,sum\n00123,1.5\norder_id,sum\n", CLEAN},
    {"empty cells", "order_id,sum,paid,note\n,,TRUE,\n", "{\"order_id\":\"\",\"paid\":true}"},
    {"quotes", "order_id\r\n\"a,\"\"b\"\"\r\n\r\nc\"\r\n", "{\"order_id\":\"a,\\\"b\\\"\\n\\nc\"}"},
    {"a stray quote", "order_id,note\na, 5\" disk \n",
     "{\"order_id\":\"a\",\"note\":\" 5\\\" disk \"}"},
    {"one column", "order_id\na, b; c\n", "{\"order_id\":\"a, b; c\"}"},
    {"JSON Lines by its look", "\n" CLEAN "\n", CLEAN},
};

START_TEST(a_file_is_read_however_it_was_saved)
{
    program p = run_on(TYPED ECHO, "rows", str_of(readings[_i].text));
    assert_exit(readings[_i].name, &p, 0);
    assert_json_at(readings[_i].name, buf_str(&p.out), "/outputs/v", readings[_i].want);
    program_close(&p);
}
END_TEST

static const struct {
    const char *text;
    int status;
    const char *complaint;
} faults[] = {
    {"order_id,sum\na,lots\n", 1, "line 2: the input \\\"sum\\\" is of type"},
    {"order_id;sum\na;1.234\n", 1, "could be thousands or a fraction"},
    {"order_id,sum\na,1,5\n", 1, "has 3 cells and the header has 2"},
    {"order_id\tsum\na\t1,234\n", 1, "could be thousands or a fraction"},
    {"order_id\tsum\na\t1,5\nb\t1.234\n", 1, "could be thousands or a fraction"},
    {"order_id,sum\na,1\ncaf\xE9,1\n", 2, "line 3: the rows are not UTF-8; in Excel choose"},
    {"order_id\ncaf\xC3\xA9\ncaf\xC3\n", 1, "line 3: the input \\\"order_id\\\" is not valid"},
    {"order_id,note\na,\"so\" she said\n", 1, "a quote is out of place"},
    {"order_id,note\na,\"open\nb,\"c\"\n", 2, "line 2: a quoted cell is not closed"},
    {"order_id,note\nz,\na,\"open\nb,c\n", 2, "line 3: a quoted cell is not closed"},
    {"order,sum\na,1\n", 2, "no column for the input \"order_id\": the header seems to be line 1"},
    {"order_id,Sum,SUM\n", 2, "two columns give the input \"sum\""},
    {"\xFF\xFEo", 2, "UTF-16, but byte 3 is not"},
    {"\xFF\xFE\x01\xDC\x01\xDC", 2, "UTF-16, but byte 3 is not"},
    {"[\n{}\n]", 2, "a JSON array"},
    {"PK\3\4", 2, "workbook"},
};

START_TEST(what_cannot_be_read_for_certain_is_told)
{
    program p = run_on(TYPED ECHO, "rows", str_of(faults[_i].text));
    assert_exit(faults[_i].text, &p, faults[_i].status);
    assert_contains(faults[_i].text, buf_str(p.status == 1 ? &p.out : &p.err),
                    faults[_i].complaint);
    ck_assert_msg(p.status == 1 || !p.out.len, "a row ran before the file was refused");
    program_close(&p);
}
END_TEST

START_TEST(a_header_in_another_encoding_drops_no_column)
{
    program p = run_on("inputs: [{name: id, type: int}, {name: gr\xC3\xB6sse, type: int}]\n" ECHO,
                       "rows.csv", STR("id,gr\xF6sse\n1,2\n"));
    assert_exit("Windows-1252", &p, 2);
    assert_contains("Windows-1252", buf_str(&p.err), "line 1: the rows are not UTF-8");
    program_close(&p);
}
END_TEST

static void add_utf16(buf *out, const char16_t *text, bool big_endian)
{
    for (; *text; text++) {
        buf_putc(out, (char)(big_endian ? *text >> 8 : *text));
        buf_putc(out, (char)(big_endian ? *text : *text >> 8));
    }
}

/* Rows of an odd length, so that some pair of surrogates lies across two reads. */
START_TEST(unicode_text_is_read_in_either_byte_order)
{
    enum { ROWS = 12000 };
    buf file = {0};
    add_utf16(&file, u"\uFEFFOrder ID\tSum\r\n", _i);
    for (size_t i = 0; i < ROWS; i++)
        add_utf16(&file, u"\"\u00E9,\U0001F600\U0001F600\U0001F600\U0001F600\"\t1,25\r\n", _i);
    program p = run_on(TYPED ECHO, "rows.txt", buf_str(&file));
    assert_exit("UTF-16", &p, 0);
    assert_json_at(
        "UTF-16", line_at(&p.out, ROWS - 1), "/outputs/v",
        "{\"order_id\":\"\u00E9,\U0001F600\U0001F600\U0001F600\U0001F600\",\"sum\":1.25}");
    ck_assert_uint_eq(line_at(&p.out, ROWS).len, 0);
    buf_free(&file);
    program_close(&p);
}
END_TEST

START_TEST(with_no_inputs_listed_each_column_is_text)
{
    program p = run_on(ECHO, "rows.csv", STR("Orders;\nTicket ID;n\n007;5\n"));
    assert_json_at("row", buf_str(&p.out), "/outputs/v", "{\"Ticket ID\":\"007\",\"n\":\"5\"}");
    program_close(&p);
}
END_TEST

/* Enough of them to cross many reads of the file. */
START_TEST(any_quoted_text_comes_through)
{
    static const char *const pieces[] = {"\"", ",", ";",        "\n",        " ",
                                         "\t", "0", "\xC3\xA9", "long text "};
    buf file = {0}, want = {0};
    uint64_t seed = 3;
    buf_puts(&file, "note,order_id\r\n");
    for (size_t row = 1; row <= 10000; row++) {
        buf_puts(&file, "\"x");
        buf_printf(&want, "{\"row\":%zu,\"status\":\"success\",\"outputs\":{\"v\":\"x", row);
        for (size_t count = random_below(&seed, 30); count; count--) {
            const char *piece = RANDOM_ITEM(&seed, pieces);
            buf_printf(&file, "%s%s", *piece == '"' ? "\"" : *piece == '\n' ? "\r" : "", piece);
            json_write_escaped(&want, str_of(piece));
        }
        buf_puts(&file, "\",a\r\n");
        buf_puts(&want, "\"},\"usage\":");
        json_write_usage(&want, &(tenon_usage){0});
        buf_puts(&want, "}\n");
    }
    program p =
        run_on(TYPED "nodes: {}\noutputs: {v: '${inputs.note}'}", "rows.csv", buf_str(&file));
    assert_exit("batch", &p, 0);
    ck_assert(str_eq(buf_str(&p.out), buf_str(&want)));
    buf_free(&file);
    buf_free(&want);
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_file_is_read_however_it_was_saved, readings);
    add_table_test(tests, what_cannot_be_read_for_certain_is_told, faults);
    tcase_add_test(tests, a_header_in_another_encoding_drops_no_column);
    tcase_add_loop_test(tests, unicode_text_is_read_in_either_byte_order, 0, 2);
    tcase_add_test(tests, with_no_inputs_listed_each_column_is_text);
    tcase_add_test(tests, any_quoted_text_comes_through);
}
