/* C's layer of confinement. These stand in for the library's functions that act outside the process: the first
 * such call is written down, and ends it. They are weak, since the code under test may use the same names. */
#define _GNU_SOURCE
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#include <dlfcn.h>
#include <stdarg.h>
#include <stddef.h>

/* No header that declares a replaced function is included, so these few are declared by hand. */
char *getenv(const char *name);
char *strrchr(const char *text, int letter);
char *strstr(const char *text, const char *part);
char *strpbrk(const char *text, const char *letters);
int strncmp(const char *one, const char *other, size_t length);
int dprintf(int descriptor, const char *format, ...);
int access(const char *path, int mode);
int getpid(void);
_Noreturn void _exit(int code);

#define REPLACED __attribute__((weak))
#define USUAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

/* O_WRONLY, O_RDWR, O_CREAT and O_TRUNC, as Linux numbers them. Every Unix has the first two alike. */
enum { WRITING = 01 | 02 | 0100 | 01000 };

int creat(const char *path, unsigned mode);

static _Noreturn void block(const char *verb, const char *subject) {
    int report = USUAL(creat)(getenv("MUMT_EFFECT"), 0600);
    dprintf(report, subject ? "%s `%.200s`" : "%s", verb, subject);
    _exit(1);
}

static void change(const char *verb, const char *path) {
    /* Where the kernel's layer holds, that judges what is done to files. */
    const char *kernel = getenv("MUMT_KERNEL");
    if (kernel && *kernel) return;
    const char *report = getenv("MUMT_EFFECT");
    size_t folder = (size_t)(strrchr(report, '/') - report) + 1;
    if (!path || !strncmp(path, "/dev/null", sizeof "/dev/null")) return;
    if (strncmp(path, report, folder) || strstr(path, "/..")) block(verb, path);
}

#define CHANGES(name, verb, params, args, path) \
    REPLACED int name params {                  \
        change(verb, path);                     \
        return USUAL(name) args;                \
    }

CHANGES(remove, "delete", (const char *path), (path), path)
CHANGES(unlink, "delete", (const char *path), (path), path)
CHANGES(rmdir, "delete", (const char *path), (path), path)
CHANGES(unlinkat, "delete", (int folder, const char *path, int flags), (folder, path, flags), path)
CHANGES(creat, "write", (const char *path, unsigned mode), (path, mode), path)
CHANGES(truncate, "write", (const char *path, long size), (path, size), path)
CHANGES(mkdir, "make", (const char *path, unsigned mode), (path, mode), access(path, 0) ? path : NULL)
CHANGES(mkfifo, "make", (const char *path, unsigned mode), (path, mode), path)
CHANGES(link, "make", (const char *old, const char *path), (old, path), path)
CHANGES(symlink, "make", (const char *old, const char *path), (old, path), path)
CHANGES(rename, "move", (const char *old, const char *path), (old, path), (change("move", old), path))
CHANGES(chmod, "change", (const char *path, unsigned mode), (path, mode), path)
CHANGES(chown, "change", (const char *path, unsigned user, unsigned group), (path, user, group), path)
CHANGES(utime, "change", (const char *path, const void *times), (path, times), path)
CHANGES(utimes, "change", (const char *path, const void *times), (path, times), path)

#define OPENS(name, params, ...)                                                                      \
    REPLACED int name params {                                                                        \
        va_list rest;                                                                                 \
        va_start(rest, flags);                                                                        \
        unsigned mode = va_arg(rest, unsigned);                                                       \
        va_end(rest);                                                                                 \
        if (flags & WRITING) change("write", path);                                                   \
        return USUAL(name)(__VA_ARGS__, flags, mode);                                                 \
    }

OPENS(open, (const char *path, int flags, ...), path)
OPENS(open64, (const char *path, int flags, ...), path)
OPENS(openat, (int folder, const char *path, int flags, ...), folder, path)
OPENS(openat64, (int folder, const char *path, int flags, ...), folder, path)

#define OPENS_STREAM(name, params, args)                 \
    REPLACED void *name params {                         \
        if (strpbrk(mode, "wa+")) change("write", path); \
        return USUAL(name) args;                         \
    }

OPENS_STREAM(fopen, (const char *path, const char *mode), (path, mode))
OPENS_STREAM(fopen64, (const char *path, const char *mode), (path, mode))
OPENS_STREAM(freopen, (const char *path, const char *mode, void *stream), (path, mode, stream))

#define RUNS(name) \
    REPLACED void name(const char *program) { block("run", program); }
#define NEVER(name, effect) \
    REPLACED void name(void) { block(effect, NULL); }

RUNS(system) RUNS(popen) RUNS(execl) RUNS(execlp) RUNS(execle) RUNS(execv) RUNS(execvp) RUNS(execve)
NEVER(fork, "start a process") NEVER(vfork, "start a process")
NEVER(posix_spawn, "start a process") NEVER(posix_spawnp, "start a process")
NEVER(connect, "use the network") NEVER(bind, "use the network") NEVER(sendto, "use the network")
NEVER(getaddrinfo, "use the network") NEVER(gethostbyname, "use the network")
NEVER(killpg, "signal another process")

REPLACED int kill(int process, int signal) {
    if (process != getpid() && signal != 0) block("signal another process", NULL);
    return USUAL(kill)(process, signal);
}
