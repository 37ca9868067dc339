/* mumt's C worker. It is linked with the user's code and with glue that mumt writes. See docs/workers.md. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "worker.h"

enum { REQUESTS = 3, REPLIES = 4, HEADER = 5, MOST_BLOCKS = 64, MOST_SITES = 1 << 18 };

static const unsigned char *input;
static unsigned char *output;
static size_t output_size, output_room;
/* What the current call has allocated for its arguments. */
static void *blocks[MOST_BLOCKS];
static int block_count;
int mumt_unfit, mumt_mutant;
/* The sites that traced code has passed since they were last asked for. */
static unsigned char is_hit[MOST_SITES];
static int hits[MOST_SITES], hit_count;

void mumt_hit(int site) {
    if (site >= MOST_SITES || is_hit[site]) return;
    is_hit[site] = 1;
    hits[hit_count++] = site;
}

static void put(const void *bytes, size_t size) {
    if (output_size + size > output_room) {
        output_room = 2 * (output_size + size);
        output = realloc(output, output_room);
        if (!output) abort();
    }
    memcpy(output + output_size, bytes, size);
    output_size += size;
}

static void put_head(char tag, const void *bytes, size_t size) {
    put(&tag, 1);
    put(bytes, size);
}

void mumt_put_double(double x) { put_head('d', &x, 8); }
void mumt_put_signed(long long n) { put_head('q', &n, 8); }
void mumt_put_unsigned(unsigned long long n) { put_head('u', &n, 8); }
void mumt_put_bool(_Bool flag) { put(flag ? "t" : "f", 1); }
void mumt_put_none(void) { put("n", 1); }
void mumt_put_list(unsigned count) { put_head('l', &count, 4); }

void mumt_put_bytes(char tag, const void *bytes, unsigned size) {
    put_head(tag, &size, 4);
    put(bytes, size);
}

void mumt_put_text(const char *text) {
    if (text) mumt_put_bytes('s', text, (unsigned)strlen(text));
    else mumt_put_none();
}

void mumt_put_unfit(void) {
    put("e", 1);
    mumt_put_text("an argument does not fit its C type; narrow its domain");
}

static uint32_t take_count(void) {
    uint32_t count;
    memcpy(&count, input + 1, 4);
    input += 5;
    return count;
}

struct mumt_number mumt_take_number(void) {
    struct mumt_number number = {.tag = (char)*input};
    memcpy(&number.as, input + 1, 8);
    input += 9;
    return number;
}

void *mumt_allocate(unsigned long size) {
    void *block = calloc(size ? size : 1, 1);
    if (!block || block_count == MOST_BLOCKS) abort();
    return blocks[block_count++] = block;
}

void *mumt_take_sequence(unsigned long item_size, unsigned *count, int *is_filled) {
    *is_filled = *input != 'l';
    if (*input == 'n') {
        input++;
        *count = 0;
        return NULL;
    }
    *count = take_count();
    if (!*is_filled) return mumt_allocate(item_size * *count);
    void *text = memcpy(mumt_allocate(item_size * (*count + 1ul)), input, *count);
    input += *count;
    return text;
}

void *mumt_symbol(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_GLOBAL);
    void *symbol = handle ? dlsym(handle, name) : NULL;
    if (!symbol) {
        fprintf(stderr, "%s\n", dlerror());
        _exit(1);
    }
    return symbol;
}

static void read_all(unsigned char *bytes, size_t size) {
    for (ssize_t got; size > 0; bytes += got, size -= (size_t)got) {
        if ((got = read(REQUESTS, bytes, size)) <= 0) _exit(0);
    }
}

/* A list of the function's id and then its rows. Any other request gets the hits: a load has nothing left to do. */
static void answer(void) {
    if (*input != 'l') {
        put("m\1\0\0\0", 5);
        mumt_put_text("hits");
        for (mumt_put_list((unsigned)hit_count); hit_count > 0; is_hit[hits[hit_count]] = 0) mumt_put_signed(hits[--hit_count]);
        return;
    }
    uint32_t rows = take_count() - 1;
    int id = (int)mumt_take_number().as.whole;
    for (mumt_put_list(rows); rows > 0; rows--) {
        take_count();
        mumt_unfit = 0;
        mumt_call(id);
        while (block_count > 0) free(blocks[--block_count]);
    }
}

int main(void) {
    const char *mutant = getenv("MUMT_MUTANT");
    mumt_mutant = mutant ? atoi(mutant) : 0;
    mumt_start();
    for (;;) {
        unsigned char header[HEADER];
        uint32_t size;
        read_all(header, HEADER);
        memcpy(&size, header, 4);
        unsigned char *request = malloc(size);
        if (!request) abort();
        read_all(request, size);
        input = request;
        output_size = 0;
        put(header, HEADER);
        answer();
        free(request);
        size = (uint32_t)(output_size - HEADER);
        memcpy(output, &size, 4);
        for (size_t done = 0; done < output_size;) {
            ssize_t sent = write(REPLIES, output + done, output_size - done);
            if (sent <= 0) _exit(0);
            done += (size_t)sent;
        }
    }
}
