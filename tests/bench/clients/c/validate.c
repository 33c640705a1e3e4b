/* Tenon's validator, from text to verdict: validate SCHEMA DOCUMENTS PASSES.
 * Prints a 1 or a 0 for each line. */
#include "files.h"
#include "schema/schema.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    schema *compiled;
    tenon_error error;
    if (argc != 4)
        errx(2, "usage: validate SCHEMA DOCUMENTS PASSES");
    if (schema_compile(&compiled, map_file(argv[1]), &error))
        errx(1, "%s: %s", error.path, error.message);

    str *lines = NULL;
    size_t count = 0, capacity = 0;
    for (str rest = map_file(argv[2]); rest.len; lines[count++] = take_line(&rest))
        if (!array_grow(&lines, &capacity, count, sizeof *lines))
            errx(2, "out of memory");

    json_doc doc = {0};
    buf verdicts = {0};
    for (long pass = atol(argv[3]); pass > 0; pass--) {
        verdicts.len = 0;
        for (size_t i = 0; i < count; i++) {
            const json *value = json_read(&doc, lines[i], JSON_STRICT);
            buf_putc(&verdicts, value && schema_check(compiled, value) == TENON_OK ? '1' : '0');
        }
    }
    puts(buf_cstr(&verdicts));
    buf_free(&verdicts);
    json_doc_free(&doc);
    free(lines);
    schema_free(compiled);
    return 0;
}
