/* Has the kernel kill a process group once this process is gone, however it ends.
 *
 * A lifeline is a pipe that only this process holds. When one end closes, the owner of the other is
 * signalled. The group owns both ends, and the signal is SIGKILL. Start from {0}. */
#ifndef BASE_LIFELINE_H
#define BASE_LIFELINE_H

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

typedef struct lifeline {
    int ends[2];
    bool open;
} lifeline;

/* Comes before the program is started, as it alone can fail. Returns 0 or a negated errno value. */
static inline int lifeline_open(lifeline *line)
{
    line->open = pipe2(line->ends, O_CLOEXEC) == 0;
    return line->open ? 0 : -errno;
}

static inline void lifeline_tie(const lifeline *line, pid_t group)
{
    for (int i = 0; i < 2; i++) {
        fcntl(line->ends[i], F_SETOWN, -group);
        fcntl(line->ends[i], F_SETSIG, SIGKILL);
        fcntl(line->ends[i], F_SETFL, O_ASYNC);
    }
}

/* Kills what is left of the group. */
static inline void lifeline_cut(lifeline *line)
{
    for (int i = 0; line->open && i < 2; i++)
        close(line->ends[i]);
    line->open = false;
}

#endif
