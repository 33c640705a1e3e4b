/* The editor's page: the files that Vite built. */
#ifndef EDITOR_PAGE_H
#define EDITOR_PAGE_H

#include "editor/http.h"

#define PAGE_BUILD_ADVICE                                                                          \
    "the editor's page is not built. In Tenon's source folder, run `npm ci && npm run build` in "  \
    "host-sdk/editor/web (and install again, if this tenon is installed). The API works without "  \
    "it."

/* Appends the absolute path of its folder: TENON_EDITOR_PAGE, or else the one beside the program.
 */
void page_find(buf *out);

bool page_is_built(str folder);

void page_answer(http_request *request, str folder);

#endif
