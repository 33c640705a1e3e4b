/* What is wrong with a pipeline file, as data. Start a list from {0}. */
#ifndef RUNNER_FAULT_H
#define RUNNER_FAULT_H

#include "base/arena.h"
#include "base/buf.h"

enum { FAULTS_LISTED = 100 };

typedef struct fault {
    str file;
    size_t line;   /* from 1; 0 if the fault is the whole file's */
    size_t column; /* from 1, in characters */
    str pointer;   /* a JSON Pointer into the file */
    str message;
    str excerpt;      /* the source line, or the part of a long one that is around the fault */
    size_t caret;     /* the fault's offset in `excerpt`, in bytes */
    const char *code; /* a FunctionError code; NULL for a warning, which stops nothing */
} fault;

/* An environment variable that a pipeline reads. */
struct secret {
    struct secret *next;
    str variable;
    str value;
};

typedef struct fault_list {
    arena memory;
    fault *items; /* ordered by file, line and column */
    size_t count;
    size_t errors;   /* those that are no warning, the unlisted too */
    size_t unlisted; /* errors past FAULTS_LISTED, or lost for want of memory */
    struct secret *secrets;
} fault_list;

/* Copies the fault, unless there is one at that place already. */
void faults_add(fault_list *list, const fault *f);

/* Notes the value of an environment variable, for faults_mask. Both texts must outlive the load. */
void faults_hide(fault_list *list, str variable, str value);

/* Appends words from elsewhere, with each hidden value replaced by its variable's name. */
void faults_mask(buf *out, const fault_list *list, str words);

/* Appends "file:line:column: message". */
void fault_write_line(buf *out, const fault *f);

/* Appends a JSON array of {file, line, column, path, severity, message}. */
void faults_write_json(buf *out, const fault_list *list);

void faults_free(fault_list *list);

#endif
