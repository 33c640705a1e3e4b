#include "runner/journal/journal.h"

#include "base/error.h"

#include <sqlite3.h>
#include <stdlib.h>

#define APPLICATION_ID 1416523594 /* "TnoJ" */
#define VERSION 1
#define QUOTED(number) #number
#define TEXT(number) QUOTED(number)

static const char tables[] =
    "BEGIN;"
    "CREATE TABLE job (part TEXT PRIMARY KEY, digest INTEGER NOT NULL);"
    "CREATE TABLE operations (id INTEGER PRIMARY KEY, row INTEGER NOT NULL, path TEXT NOT NULL,"
    " kind TEXT NOT NULL, number INTEGER NOT NULL, digest INTEGER NOT NULL, pass INTEGER NOT NULL,"
    " ended INTEGER NOT NULL, setback INTEGER NOT NULL, status INTEGER, retryable INTEGER,"
    " data TEXT, meta TEXT, code TEXT, message TEXT, details TEXT, basis INTEGER);"
    "CREATE INDEX places ON operations (row, path);"
    "CREATE TABLE rows (row INTEGER PRIMARY KEY, inputs INTEGER NOT NULL, line TEXT NOT NULL,"
    " digest INTEGER NOT NULL, failed INTEGER NOT NULL, may_retry INTEGER NOT NULL,"
    " prompt_tokens INTEGER, completion_tokens INTEGER, cached_tokens INTEGER,"
    " reasoning_tokens INTEGER, calls INTEGER, cost REAL);"
    "CREATE TABLE approvals (id TEXT PRIMARY KEY, verdict INTEGER NOT NULL);"
    "PRAGMA application_id = " TEXT(APPLICATION_ID) "; PRAGMA user_version = " TEXT(
        VERSION) ";"
                 "COMMIT";

typedef enum query {
    BEGIN,
    COMMIT,
    LAST_PASS,
    BIND,
    FIND,
    CLAIM,
    PUT_OPERATION,
    FORGET_SETBACKS,
    DROP_OPERATIONS,
    GET_ROW,
    PUT_ROW,
    REOPEN_ROWS,
    SUM_ROWS,
    GET_VERDICT,
    PUT_VERDICT,
    QUERY_COUNT,
} query;

static const char *const queries[QUERY_COUNT] = {
    [BEGIN] = "BEGIN",
    [COMMIT] = "COMMIT",
    [LAST_PASS] = "SELECT max(pass) FROM operations",
    [BIND] = "INSERT INTO job VALUES (?, ?) ON CONFLICT DO UPDATE SET part = part RETURNING digest",
    /* By what it asks rather than by its number, which a refused request would have shifted. */
    [FIND] = "SELECT id, digest = ?5 OR ?7, ended, status, retryable, data, meta, code, message,"
             " details"
             " FROM operations WHERE row = ?1 AND path = ?2 AND kind = ?3 AND pass < ?6"
             " AND (digest = ?5 OR (number = ?4 AND NOT ?7) OR (basis = ?8 AND NOT setback))"
             " ORDER BY digest = ?5 DESC, number = ?4 DESC, id LIMIT 1",
    [CLAIM] = "UPDATE operations SET pass = ? WHERE id = ?",
    [PUT_OPERATION] = "REPLACE INTO operations VALUES"
                      " (nullif(?7, 0), ?1, ?2, ?3, ?4, ?5, ?6, ?8, ?9, ?, ?, ?, ?, ?, ?, ?,"
                      " nullif(?, 0))",
    /* One that its run or a caller has built on must stay, or they would take another course. */
    [FORGET_SETBACKS] =
        "DELETE FROM operations AS o"
        " WHERE row = ?1 AND setback AND instr(path || '/', ?2 || '/') = 1 AND NOT EXISTS ("
        " WITH RECURSIVE callers (path) AS (SELECT o.path UNION ALL"
        " SELECT rtrim(rtrim(path, replace(path, '/', '')), '/') FROM callers WHERE path <> '')"
        " SELECT 1 FROM callers CROSS JOIN operations USING (path)"
        " WHERE row = ?1 AND id > o.id AND NOT setback)",
    [DROP_OPERATIONS] = "DELETE FROM operations WHERE row = ?",
    [GET_ROW] = "SELECT inputs, line, digest, failed, may_retry FROM rows WHERE row = ?",
    [PUT_ROW] = "INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    [REOPEN_ROWS] = "DELETE FROM rows WHERE row > ? AND may_retry",
    [SUM_ROWS] = "SELECT count(*), total(prompt_tokens), total(completion_tokens),"
                 " total(cached_tokens), total(reasoning_tokens), total(calls), total(cost),"
                 " count(cost) FROM rows",
    [GET_VERDICT] = "SELECT verdict FROM approvals WHERE id = ?",
    [PUT_VERDICT] = "REPLACE INTO approvals VALUES (?, ?)",
};

struct journal {
    const char *path;
    sqlite3 *db;
    sqlite3_stmt *statements[QUERY_COUNT];
    sqlite3_stmt *current;
    int bound;    /* how many of its parameters */
    int64_t pass; /* marks the operations that this process has made or found */
    tenon_status status;
    tenon_error problem;
};

/* ---- Statements ---- */

/* After a failed commit, such as one past a quota, only the log's file still knows why. */
static int system_error(sqlite3 *db)
{
    int cause = sqlite3_system_errno(db);
    sqlite3_file *log = NULL;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&log);
    if (!cause && log && log->pMethods)
        log->pMethods->xFileControl(log, SQLITE_FCNTL_LAST_ERRNO, &cause);
    return cause;
}

static bool check(journal *j, int code)
{
    if (j->status || code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return !j->status;
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? system_error(j->db) : 0;
    if (code == SQLITE_BUSY)
        j->status = error_set(&j->problem, TENON_SYSTEM,
                              "the journal %s is in use by another process", j->path);
    else
        j->status = error_set(&j->problem, TENON_SYSTEM, "cannot use the journal %s: %s", j->path,
                              cause ? strerror(cause) : sqlite3_errmsg(j->db));
    return false;
}

static void start(journal *j, query q)
{
    sqlite3_reset(j->current);
    if (!j->status && !j->statements[q])
        check(j, sqlite3_prepare_v2(j->db, queries[q], -1, &j->statements[q], NULL));
    j->current = j->statements[q];
    j->bound = 0;
}

/* Returns whether it has given a row. */
static bool step(journal *j)
{
    int code = j->status ? SQLITE_DONE : sqlite3_step(j->current);
    return check(j, code) && code == SQLITE_ROW;
}

static void start_write(journal *j, query q)
{
    if (sqlite3_get_autocommit(j->db)) {
        start(j, BEGIN);
        step(j);
    }
    start(j, q);
}

static void bind_number(journal *j, uint64_t number)
{
    if (!j->status)
        check(j, sqlite3_bind_int64(j->current, ++j->bound, (int64_t)number));
}

static void bind_text(journal *j, str text)
{
    if (!j->status)
        check(j, sqlite3_bind_text64(j->current, ++j->bound, text.ptr ? text.ptr : "", text.len,
                                     SQLITE_STATIC, SQLITE_UTF8));
}

static uint64_t number_at(const journal *j, int column)
{
    return (uint64_t)sqlite3_column_int64(j->current, column);
}

static str text_at(const journal *j, int column)
{
    const char *bytes = sqlite3_column_blob(j->current, column);
    return (str){bytes, (size_t)sqlite3_column_bytes(j->current, column)};
}

/* ---- The file ---- */

static void execute(journal *j, const char *sql)
{
    if (!j->status)
        check(j, sqlite3_exec(j->db, sql, NULL, NULL, NULL));
}

static uint64_t ask(journal *j, const char *sql)
{
    if (j->status || !check(j, sqlite3_prepare_v2(j->db, sql, -1, &j->current, NULL)))
        return 0;
    uint64_t answer = step(j) ? number_at(j, 0) : 0;
    sqlite3_finalize(j->current);
    j->current = NULL;
    return answer;
}

static void open_file(journal *j)
{
    /* SQLite gives names such as ":memory:" and "file:x" meanings of its own. */
    char *name = sqlite3_mprintf("%s%s", j->path[0] == '/' ? "" : "./", j->path);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    check(j, name ? sqlite3_open_v2(name, &j->db, flags, NULL) : SQLITE_NOMEM);
    sqlite3_free(name);
    execute(j, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT");
}

/* Another program's database is left as it is. */
static void set_up(journal *j)
{
    bool is_new = !ask(j, "SELECT count(*) FROM sqlite_schema");
    bool is_ours = is_new || ask(j, "PRAGMA application_id") == APPLICATION_ID;
    uint64_t version = ask(j, "PRAGMA user_version");
    if (sqlite3_errcode(j->db) == SQLITE_NOTADB || (!j->status && !is_ours))
        j->status = error_set(&j->problem, TENON_INVALID,
                              "%s is not a journal; give --journal another name", j->path);
    else if (!j->status && version > VERSION)
        j->status = error_set(&j->problem, TENON_INVALID,
                              "the journal %s has format version %d, which needs a later release",
                              j->path, (int)version);
    execute(j, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    if (is_new)
        execute(j, tables);
    start(j, LAST_PASS);
    j->pass = step(j) ? (int64_t)number_at(j, 0) + 1 : 1;
}

tenon_status journal_open(journal **out, const char *path, tenon_error *err)
{
    journal *j = calloc(1, sizeof *j);
    if (!j)
        return error_no_memory(err);
    j->path = path;
    open_file(j);
    set_up(j);
    if (!j->status) {
        *out = j;
        return TENON_OK;
    }
    tenon_status status = error_set(err, j->status, "%s", j->problem.message);
    journal_free(j);
    return status;
}

void journal_free(journal *j)
{
    if (!j)
        return;
    for (query q = 0; q < QUERY_COUNT; q++)
        sqlite3_finalize(j->statements[q]);
    sqlite3_close(j->db);
    free(j);
}

bool journal_commit(journal *j)
{
    if (!sqlite3_get_autocommit(j->db)) {
        start(j, COMMIT);
        step(j);
    }
    return !j->status;
}

const char *journal_problem(const journal *j)
{
    return j->status ? j->problem.message : NULL;
}

void journal_lacks_memory(journal *j)
{
    if (!j->status)
        j->status = error_no_memory(&j->problem);
}

bool journal_bind(journal *j, const char *part, uint64_t digest)
{
    start_write(j, BIND);
    bind_text(j, str_of(part));
    bind_number(j, digest);
    return !step(j) || number_at(j, 0) == digest;
}

/* ---- Operations ---- */

static void bind_deed(journal *j, const deed *d)
{
    bind_number(j, d->row);
    bind_text(j, buf_str(&d->path));
    bind_text(j, str_of(deed_kind_name(d->kind)));
    bind_number(j, d->number);
    bind_number(j, deed_digest(d));
    bind_number(j, (uint64_t)j->pass);
}

journal_finding journal_find(deed_result *out, int64_t *entry, journal *j, const deed *d)
{
    if (j->pass == 1)
        return JOURNAL_UNKNOWN;
    start(j, FIND);
    bind_deed(j, d);
    bind_number(j, d->repeatable);
    bind_number(j, d->basis);
    if (!step(j))
        return JOURNAL_UNKNOWN;
    if (!number_at(j, 1))
        return JOURNAL_DIFFERS;
    *entry = (int64_t)number_at(j, 0);
    journal_finding finding = number_at(j, 2) ? JOURNAL_ENDED : JOURNAL_IN_FLIGHT;
    out->status = (int32_t)number_at(j, 3);
    out->retryable = number_at(j, 4);
    buf *texts[] = {&out->data, &out->meta, &out->code, &out->message, &out->details};
    for (size_t i = 0; i < COUNT(texts); i++)
        buf_add(texts[i], text_at(j, 5 + (int)i));
    start_write(j, CLAIM);
    bind_number(j, (uint64_t)j->pass);
    bind_number(j, (uint64_t)*entry);
    step(j);
    return finding;
}

static void put_operation(journal *j, int64_t entry, const deed *d, const deed_result *r,
                          bool ended, bool setback)
{
    start_write(j, PUT_OPERATION);
    bind_deed(j, d);
    bind_number(j, (uint64_t)entry);
    bind_number(j, ended);
    bind_number(j, setback);
    bind_number(j, (uint64_t)r->status);
    bind_number(j, r->retryable);
    const buf *texts[] = {&r->data, &r->meta, &r->code, &r->message, &r->details};
    for (size_t i = 0; i < COUNT(texts); i++)
        bind_text(j, buf_str(texts[i]));
    bind_number(j, d->basis);
    step(j);
}

int64_t journal_begin(journal *j, const deed *d)
{
    put_operation(j, 0, d, &(deed_result){0}, false, false);
    return sqlite3_last_insert_rowid(j->db);
}

void journal_end(journal *j, int64_t entry, const deed *d, const deed_result *r, bool setback)
{
    put_operation(j, entry, d, r, true, setback);
}

void journal_forget_setbacks(journal *j, uint64_t row, str node)
{
    start_write(j, FORGET_SETBACKS);
    bind_number(j, row);
    bind_text(j, node);
    step(j);
}

/* ---- Rows ---- */

bool journal_get_row(journal_row *out, journal *j, uint64_t row)
{
    start(j, GET_ROW);
    bind_number(j, row);
    if (!step(j))
        return false;
    *out = (journal_row){number_at(j, 0), text_at(j, 1), number_at(j, 2), number_at(j, 3),
                         .may_retry = number_at(j, 4)};
    return true;
}

void journal_put_row(journal *j, uint64_t row, const journal_row *ended)
{
    const tenon_usage *usage = &ended->usage;
    const uint64_t numbers[] = {
        ended->digest,
        ended->failed,
        ended->may_retry,
        usage->prompt_tokens,
        usage->completion_tokens,
        usage->cached_tokens,
        usage->reasoning_tokens,
        usage->calls,
    };
    start_write(j, PUT_ROW);
    bind_number(j, row);
    bind_number(j, ended->inputs);
    bind_text(j, ended->line);
    for (size_t i = 0; i < COUNT(numbers); i++)
        bind_number(j, numbers[i]);
    if (!j->status)
        check(j, usage->priced ? sqlite3_bind_double(j->current, ++j->bound, usage->cost)
                               : sqlite3_bind_null(j->current, ++j->bound));
    step(j);
    if (ended->may_retry)
        return;
    start_write(j, DROP_OPERATIONS);
    bind_number(j, row);
    step(j);
}

void journal_reopen_rows(journal *j, uint64_t row)
{
    start_write(j, REOPEN_ROWS);
    bind_number(j, row);
    step(j);
}

uint64_t journal_sum_rows(tenon_usage *out, journal *j)
{
    start(j, SUM_ROWS);
    *out = (tenon_usage){0};
    if (!step(j))
        return 0;
    *out = (tenon_usage){number_at(j, 1), number_at(j, 2), number_at(j, 3),
                         number_at(j, 4), number_at(j, 5), sqlite3_column_double(j->current, 6),
                         number_at(j, 7)};
    return number_at(j, 0);
}

/* ---- Approvals ---- */

bool journal_get_verdict(verdict *out, journal *j, str id)
{
    start(j, GET_VERDICT);
    bind_text(j, id);
    bool known = step(j);
    *out = known ? (verdict)number_at(j, 0) : VERDICT_NONE;
    return known;
}

void journal_put_verdict(journal *j, str id, verdict v)
{
    start_write(j, PUT_VERDICT);
    bind_text(j, id);
    bind_number(j, v);
    step(j);
}
