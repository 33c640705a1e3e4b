/* A batch that is killed again and again, and one whose server keeps failing. */
#include "shop.h"
#include "support/random.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BATCH "batch", "p.yaml", "--rows", "rows.csv", "--journal", "j.db", "--out", "out.jsonl"

/* A sanitizer looks for faults of memory, which a smaller job shows as well. */
#ifdef TENON_SANITIZED
enum { KILLS = 20, MANY = 5000 };
#else
enum { KILLS = 200, MANY = 50000 };
#endif

/* A process is answered so few times that the last kill still finds work to do, even if each kill
 * ends a row early in each of its eight lanes. */
enum { ANSWERS_IN_A_LIFE = 24, TICKETS = KILLS * (ANSWERS_IN_A_LIFE / STEP_COUNT + 8) };

typedef struct ordeal {
    atomic_bool journalled[TICKETS + 1][STEP_COUNT];
    atomic_int repeats;
    atomic_long allowance;
} ordeal;

static void look_for_repeats(server_reply *reply, shop *s, size_t ticket, shop_step step)
{
    ordeal *o = s->user;
    o->repeats += o->journalled[ticket][step];
    if (--o->allowance < 0)
        *reply = (server_reply){.ending = SERVER_STALL};
}

static void copy_file(const program *p, const char *from, const char *to)
{
    char path[64];
    buf bytes = {0};
    snprintf(path, sizeof path, "%s/%s", p->folder, from);
    if (access(path, F_OK) == 0)
        program_read(&bytes, p, from);
    program_write_bytes(p, to, buf_str(&bytes));
    buf_free(&bytes);
}

/* From a copy, so that the next process meets the files just as the kill left them. */
static void note_what_is_journalled(ordeal *o, const program *p)
{
    copy_file(p, "j.db", "copy.db");
    copy_file(p, "j.db-wal", "copy.db-wal");
    char path[64];
    snprintf(path, sizeof path, "%s/copy.db", p->folder);
    sqlite3 *db;
    sqlite3_stmt *done = NULL;
    ck_assert_int_eq(sqlite3_open(path, &db), SQLITE_OK);
    sqlite3_prepare_v2(db,
                       "SELECT row, 0, 2 FROM rows WHERE NOT failed UNION ALL"
                       " SELECT row, step, step FROM (SELECT row, CASE kind WHEN 'http' THEN 1"
                       " ELSE 2 * number - 2 END AS step FROM operations WHERE ended)",
                       -1, &done, NULL);
    while (done && sqlite3_step(done) == SQLITE_ROW)
        for (int step = sqlite3_column_int(done, 1); step <= sqlite3_column_int(done, 2); step++)
            o->journalled[sqlite3_column_int(done, 0)][step] = true;
    sqlite3_finalize(done);
    sqlite3_close(db);
}

/* One kill in four is timed from the start, to catch the opening of the files too. */
static void kill_often(shop *s, ordeal *o, uint64_t seed)
{
    s->user = o;
    s->meddle = look_for_repeats;
    for (int i = 0; i < KILLS; i++) {
        long requests = i % 4 ? 1 + (long)random_below(&seed, 8) : 0;
        o->allowance = ANSWERS_IN_A_LIFE;
        PROGRAM_START(&s->program, BATCH);
        while (o->allowance > ANSWERS_IN_A_LIFE - requests)
            usleep(50);
        usleep((useconds_t)random_below(&seed, requests ? 1500 : 15000));
        shop_kill(s);
        note_what_is_journalled(o, &s->program);
    }
    ck_assert_msg(o->journalled[1][STEP_ASK], "the killed processes got nothing done");
    o->allowance = (long)TICKETS * STEP_COUNT;
    PROGRAM_RUN(&s->program, BATCH);
    ck_assert_int_eq(o->repeats, 0);
}

START_TEST(a_batch_that_is_killed_again_and_again_ends_like_an_unbroken_one)
{
    shop *s = shop_open(TICKETS, (shop_extras){.tool = ", idempotent: true"});
    ordeal *o = calloc(1, sizeof *o);
    buf out = {0};
    kill_often(s, o, 1);
    assert_exit("the last", &s->program, 0);
    program_read(&out, &s->program, "out.jsonl");
    assert_all_done("resumed", &out, TICKETS);

    s->meddle = NULL;
    PROGRAM_RUN(&s->program, "batch", "p.yaml", "--rows", "rows.csv");
    ck_assert(str_eq(buf_str(&out), buf_str(&s->program.out)));
    buf_free(&out);
    shop_close(s);
    free(o);
}
END_TEST

START_TEST(no_kill_makes_a_tool_run_twice)
{
    shop *s = shop_open(TICKETS, (shop_extras){0});
    ordeal *o = calloc(1, sizeof *o);
    buf out = {0};
    kill_often(s, o, 2);
    assert_exit("the last", &s->program, 1);
    program_read(&out, &s->program, "out.jsonl");
    ck_assert_uint_eq(count_lines(&out), TICKETS);
    str rest = buf_str(&out);
    for (size_t ticket = 1; ticket <= TICKETS; ticket++) {
        str line = str_between(rest.ptr, str_find(rest, STR("\n")));
        rest = str_after(rest, line.len + 1);
        bool done = str_find(line, STR("\"success\""));
        ck_assert_uint_eq(strtoul(line.ptr + strlen("{\"row\":"), NULL, 10), ticket);
        ck_assert_int_le(s->counts[ticket][STEP_REFUND], 1);
        ck_assert_int_ge(s->counts[ticket][STEP_REFUND], done);
        if (!done)
            assert_json_at("not done", line, "/error/code", "\"interrupted\"");
    }
    buf_free(&out);
    shop_close(s);
    free(o);
}
END_TEST

/* ---- A server that fails ---- */

enum { EARLY = MANY / 5, LATE = MANY - MANY / 50 };

typedef struct weather {
    uint64_t seed;
    unsigned char spent[MANY + 1]; /* failures that count as retries */
    atomic_size_t failures;
    atomic_int pid;
    atomic_long peak_kib[2];
} weather;

static long peak_kib_of(int pid)
{
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    FILE *file = fopen(path, "re");
    long peak = 0;
    while (file && !peak && fgets(line, sizeof line, file))
        if (str_starts(str_of(line), STR("VmHWM:")))
            peak = strtol(line + strlen("VmHWM:"), NULL, 10);
    if (file)
        fclose(file);
    return peak;
}

static void fail_one_in_ten(server_reply *reply, shop *s, size_t ticket, shop_step step)
{
    (void)step;
    static const server_reply failures[] = {
        {.status = 429, .headers = "Retry-After-Ms: 1\r\n", .body = "{}"},
        {.status = 503, .headers = "Retry-After-Ms: 1\r\n", .body = "{}"},
        {.ending = SERVER_DROP},
    };
    weather *w = s->user;
    if (ticket == EARLY || ticket == LATE)
        w->peak_kib[ticket == LATE] = peak_kib_of(w->pid);
    s->body.len = 0;
    buf_printf(&s->body, "{\"choices\":[{\"message\":{\"content\":\"done %zu\"}}]}", ticket);
    reply->body = buf_cstr(&s->body);
    if (random_below(&w->seed, 10))
        return;
    *reply = RANDOM_ITEM(&w->seed, failures);
    w->spent[ticket] += reply->status != 429;
    w->failures++;
}

START_TEST(a_great_many_rows_get_through_a_failing_server_in_flat_memory)
{
    shop *s = shop_open(MANY, (shop_extras){.agent = ", allowedTools: []"});
    weather *w = s->user = calloc(1, sizeof *w);
    s->meddle = fail_one_in_ten;
    /* A sanitizer would hold on to what is freed. */
    setenv("ASAN_OPTIONS", "quarantine_size_mb=1", 1);
    PROGRAM_START(&s->program, BATCH, "--concurrency", "256");
    w->pid = s->program.pid;
    program_wait(&s->program);

    buf out = {0}, want = {0};
    program_read(&out, &s->program, "out.jsonl");
    ck_assert_uint_eq(count_lines(&out), MANY);
    ck_assert_uint_gt(w->failures, MANY / 12);
    size_t failed = 0;
    str rest = buf_str(&out);
    for (size_t ticket = 1; ticket <= MANY; ticket++) {
        /* Only a row that met three 5xx or lost connections may fail, and no 429 counts. */
        bool excused = w->spent[ticket] >= 3;
        want.len = 0;
        buf_printf(&want, "{\"row\":%zu,\"status\":\"", ticket);
        bool fails = excused && rest.ptr[want.len] == 'e';
        buf_printf(&want, fails ? "error" : "success\",\"outputs\":{\"answer\":\"done %zu\"",
                   ticket);
        if (!str_starts(rest, buf_str(&want)))
            ck_abort_msg("row %zu is %.300s", ticket, rest.ptr);
        failed += fails;
        rest = str_between(str_find(rest, STR("\n")) + 1, str_end(rest));
    }
    assert_exit("batch", &s->program, failed > 0);
    ck_assert_int_gt(w->peak_kib[0], 0);
    /* How many lines wait behind a row that backs off is down to timing. They are held, then copied
     * out; anything more that stayed of each run would pass this many times over. */
    ck_assert_int_lt(w->peak_kib[1], w->peak_kib[0] * 3 / 2 + (long)(out.len / 1024 * 3));
    buf_free(&out);
    buf_free(&want);
    shop_close(s);
    free(w);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 600);
    tcase_add_test(tests, a_batch_that_is_killed_again_and_again_ends_like_an_unbroken_one);
    tcase_add_test(tests, no_kill_makes_a_tool_run_twice);
    tcase_add_test(tests, a_great_many_rows_get_through_a_failing_server_in_flat_memory);
}
