/* SPDX-License-Identifier: MIT */
#include "tools/debug/stops.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tools/debug/memory.h"
#include "tools/debug/nan.h"

/* A watched range is compared after every block. */
#define WATCH_MAX (64u << 20)
#define NO_PE     PTO_PES

enum stop_kind {
    STOP_BREAK,
    STOP_WATCH,
    STOP_CATCH
};

struct stop {
    struct stop *next;
    enum stop_kind kind;
    unsigned number;
    uint64_t hits;
    bool disabled, temporary;

    struct places places;
    char *condition; /* or NULL */

    uint64_t address, size;
    struct format format;
    uint8_t *old, *now; /* each has room for a last element that the range cuts */
};

static void print_name(const struct stop *stop)
{
    static const char *const kinds[] = {"Breakpoint", "Watchpoint", "Catchpoint"};

    printf("%s %u: ", stop->temporary ? "Temporary breakpoint" : kinds[stop->kind], stop->number);
}

static void describe(const struct session *session, const struct stop *stop)
{
    print_name(stop);
    if (stop->kind == STOP_BREAK) {
        place_print(session, stop->places.offsets[0]);
        if (stop->places.count > 1)
            printf(", and %zu more", stop->places.count - 1);
        if (stop->condition)
            printf(", if %s", stop->condition);
    } else if (stop->kind == STOP_WATCH) {
        printf("%" PRIu64 " byte%s at ", stop->size, stop->size == 1 ? "" : "s");
        memory_print_address(session, stop->address);
    } else {
        fputs("a block that makes a NaN or an infinity", stdout);
    }
    if (stop->hits)
        printf(", hit %" PRIu64 " time%s", stop->hits, stop->hits == 1 ? "" : "s");
    puts(stop->disabled ? ", disabled" : "");
}

static void release(struct stop *stop)
{
    free(stop->places.offsets);
    free(stop->condition);
    free(stop->old);
    free(stop->now);
}

/* The pointer in the list that holds `stop`; for NULL, that at its end. */
static struct stop **link_to(struct session *session, const struct stop *stop)
{
    struct stop **link = &session->stops;

    while (*link && *link != stop)
        link = &(*link)->next;
    return link;
}

/* Takes over what `draft` holds, and keeps it if it is `good`. */
static bool add(struct session *session, struct stop *draft, bool good)
{
    struct stop *stop = good ? malloc(sizeof(*stop)) : NULL;

    if (!stop) {
        release(draft);
        return good && refuse("out of memory");
    }
    *stop = *draft;
    stop->number = ++session->stops_made;
    *link_to(session, NULL) = stop;
    describe(session, stop);
    return true;
}

static void discard(struct session *session, struct stop *stop)
{
    *link_to(session, stop) = stop->next;
    release(stop);
    free(stop);
}

static bool take_condition(const struct session *session, const char *text, struct stop *stop)
{
    const char *rest;
    uint64_t unused;

    if (!accept_word(&text, "if"))
        return expect_end(&text);
    at_end(&text);
    rest = text;
    return take_expression(session, session->pe, &rest, &unused) && expect_end(&rest) &&
           ((stop->condition = strdup(text)) || refuse("out of memory"));
}

static bool add_breakpoint(struct session *session, const char *text, bool temporary)
{
    struct stop stop = {.kind = STOP_BREAK, .temporary = temporary};
    const char *rest = text, *place;
    char here[32];

    snprintf(here, sizeof(here), "*%" PRIu64, place_of_pe(session, session->pe));
    place = here;
    return add(session, &stop,
               session_can_pause(session, "a breakpoint") &&
                   take_places(session, at_end(&rest) || accept_word(&rest, "if") ? &place : &text,
                               &stop.places) &&
                   take_condition(session, text, &stop));
}

bool do_break(struct session *session, const char *text)
{
    return add_breakpoint(session, text, false);
}

bool do_tbreak(struct session *session, const char *text)
{
    return add_breakpoint(session, text, true);
}

/* ADDRESS, and then a count of bytes. Without one it is the format's count of elements. */
static bool take_watched(const struct session *session, const char *text, struct stop *stop)
{
    if (!take_format(&text, 32, &stop->format))
        return false;
    accept_text(&text, "*"); /* as gdb has it */
    if (at_end(&text) || is_tile(text))
        return refuse("`watch` takes an address and a number of bytes, as in watch a2, 64");
    if (!take_expression(session, session->pe, &text, &stop->address))
        return false;
    memory_complete_format(session, stop->address, &stop->format);
    stop->size = stop->format.count > WATCH_MAX
                     ? UINT64_MAX
                     : ((stop->format.count ?: 1) * pto_dtype_bits(stop->format.dtype) + 7) / 8;
    if ((accept_text(&text, ",") || !at_end(&text)) &&
        !(take_expression(session, session->pe, &text, &stop->size) && expect_end(&text)))
        return false;
    if (!stop->size || stop->size > WATCH_MAX)
        return refuse("a watched range has from 1 byte to %u MiB", WATCH_MAX >> 20);
    stop->old = calloc(stop->size + sizeof(uint64_t), 1);
    stop->now = calloc(stop->size + sizeof(uint64_t), 1);
    return stop->old && stop->now ? session_read(session, stop->address, stop->old, stop->size)
                                  : refuse("out of memory");
}

bool do_watch(struct session *session, const char *text)
{
    struct stop stop = {.kind = STOP_WATCH};

    return add(session, &stop,
               session_can_pause(session, "a watchpoint") && take_watched(session, text, &stop));
}

bool do_catch(struct session *session, const char *text)
{
    if (!accept_word(&text, "nan") || !at_end(&text))
        return refuse("`catch nan` is the one catchpoint; a trap always stops the program");
    return add(session, &(struct stop){.kind = STOP_CATCH},
               session_can_pause(session, "a catchpoint"));
}

static struct stop *take_stop(const struct session *session, const char **text)
{
    char word[WORD_MAX];
    uint64_t number;

    if (!accept_name(text, word) || !parse_integer(word, &number)) {
        fail("expected the numbers that `info breakpoints` gives");
        return NULL;
    }
    accept_text(text, ",");
    for (struct stop *stop = session->stops; stop; stop = stop->next) {
        if (stop->number == number)
            return stop;
    }
    fail("there is no breakpoint %" PRIu64, number);
    return NULL;
}

/* Changes the stops whose numbers are given, or else all. */
static bool change(struct session *session, const char *text,
                   void (*how)(struct session *session, struct stop *stop))
{
    struct stop *stop, *next;

    for (stop = at_end(&text) ? session->stops : NULL; stop; stop = next) {
        next = stop->next;
        how(session, stop);
    }
    while (!at_end(&text)) {
        stop = take_stop(session, &text);
        if (!stop)
            return false;
        how(session, stop);
    }
    return true;
}

static void disable(struct session *session, struct stop *stop)
{
    stop->disabled = true;
}

static void enable(struct session *session, struct stop *stop)
{
    stop->disabled = false;
}

bool do_delete(struct session *session, const char *text)
{
    return change(session, text, discard);
}

bool do_disable(struct session *session, const char *text)
{
    return change(session, text, disable);
}

bool do_enable(struct session *session, const char *text)
{
    return change(session, text, enable);
}

void stops_free(struct session *session)
{
    do_delete(session, "");
}

bool do_info_breakpoints(struct session *session, const char *text)
{
    if (!expect_end(&text))
        return false;
    if (!session->stops)
        puts("There are no breakpoints, watchpoints or catchpoints");
    for (struct stop *stop = session->stops; stop; stop = stop->next)
        describe(session, stop);
    return true;
}

bool stops_any(const struct session *session)
{
    for (struct stop *stop = session->stops; stop; stop = stop->next) {
        if (!stop->disabled)
            return true;
    }
    return false;
}

void stops_arm(struct session *session)
{
    /* A watched stack is gone once the program is run again. */
    for (struct stop *stop = session->stops; stop; stop = stop->next) {
        if (stop->kind == STOP_WATCH && !stop->disabled &&
            pto_device_read(session->process->run.device, stop->address, stop->old, stop->size)) {
            stop->disabled = true;
            print_name(stop);
            puts("disabled, since its memory is gone");
        }
    }
}

static int compare_offsets(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

/* A job cannot pause after a frame command, so a PE stops before one that leads to a breakpoint. */
static bool is_at_breakpoint(const struct session *session, const struct stop *stop, unsigned pe)
{
    const struct route route = place_route(session, pe);
    const char *condition = stop->condition;
    bool found = false;
    uint64_t holds;

    for (size_t i = 0; i < route.count; i++)
        found |= bsearch(&route.offsets[i], stop->places.offsets, stop->places.count,
                         sizeof(uint64_t), compare_offsets) != NULL;
    return found && (!condition || !take_expression(session, pe, &condition, &holds) || holds);
}

/* Each of these three reports a hit, and returns its lowest PE or else NO_PE. */
static unsigned check_breakpoint(const struct session *session, const struct stop *stop,
                                 const struct motion *motions)
{
    unsigned first = NO_PE;

    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        if (!motions[pe].arrived || !is_at_breakpoint(session, stop, pe))
            continue;
        if (first == NO_PE)
            print_name(stop);
        printf("%sPE%u", first == NO_PE ? "reached by " : ", ", pe);
        first = first == NO_PE ? pe : first;
    }
    if (first != NO_PE)
        putchar('\n');
    return first;
}

/* Names all that ran, which is one block unless PEs met or ran commands. */
static unsigned print_suspects(const struct session *session, const struct motion *motions)
{
    unsigned first = NO_PE;

    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        const struct motion *motion = &motions[pe];
        size_t count = motion->ran ? motion->route.count : 0;

        /* Of a block that has not committed, only a scalar body can have stored. */
        if (count && motion->route.reaches_block && !motion->committed &&
            (session_pe_state(session, pe) == PTO_PE_WAITING || !session->registers[pe].block))
            count--;
        for (size_t i = 0; i < count; i++) {
            fputs(first == NO_PE ? "" : " or ", stdout);
            place_print(session, motion->route.offsets[i]);
            printf(" on PE%u", pe);
            first = first == NO_PE ? pe : first;
        }
    }
    if (first == NO_PE)
        fputs("the program", stdout);
    return first == NO_PE ? session->pe : first;
}

static unsigned check_watchpoint(const struct session *session, struct stop *stop,
                                 const struct motion *motions)
{
    enum pto_dtype dtype = stop->format.dtype;
    size_t bits = pto_dtype_bits(dtype), first = 0, changed = 0;
    char old[PTO_VALUE_TEXT_MAX], now[PTO_VALUE_TEXT_MAX];
    unsigned pe;

    if (pto_device_read(session->process->run.device, stop->address, stop->now, stop->size) ||
        !memcmp(stop->old, stop->now, stop->size))
        return NO_PE;
    for (size_t i = 0; i * bits < stop->size * CHAR_BIT; i++) {
        if (memory_element(stop->old, dtype, i) != memory_element(stop->now, dtype, i) &&
            !changed++)
            first = i;
    }
    print_name(stop);
    pe = print_suspects(session, motions);
    fputs(" changed ", stdout);
    memory_print_address(session, stop->address + first * bits / CHAR_BIT);
    printf(" from %s to %s",
           format_value(stop->format, memory_element(stop->old, dtype, first), old),
           format_value(stop->format, memory_element(stop->now, dtype, first), now));
    if (changed > 1)
        printf(", and %zu more", changed - 1);
    putchar('\n');
    memcpy(stop->old, stop->now, stop->size);
    return pe;
}

static unsigned check_catchpoint(const struct session *session, const struct stop *stop,
                                 const struct motion *motions)
{
    unsigned first = NO_PE;
    char found[NAN_TEXT_MAX];

    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        const struct route *route = &motions[pe].route;

        if (!motions[pe].committed || !route->reaches_block ||
            !nan_find(session, pe, route->offsets[route->count - 1], &motions[pe].before, found))
            continue;
        print_name(stop);
        place_print(session, route->offsets[route->count - 1]);
        printf(" on PE%u made %s\n", pe, found);
        first = first == NO_PE ? pe : first;
    }
    return first;
}

bool stops_check(struct session *session, const struct motion motions[PTO_PES])
{
    unsigned chosen = NO_PE;

    for (struct stop *stop = session->stops, *next; stop; stop = next) {
        unsigned pe = stop->disabled             ? NO_PE
                      : stop->kind == STOP_BREAK ? check_breakpoint(session, stop, motions)
                      : stop->kind == STOP_WATCH ? check_watchpoint(session, stop, motions)
                                                 : check_catchpoint(session, stop, motions);

        next = stop->next;
        if (pe == NO_PE)
            continue;
        chosen = chosen == NO_PE ? pe : chosen;
        stop->hits++;
        if (stop->temporary)
            discard(session, stop);
    }
    if (chosen != NO_PE)
        session->pe = chosen;
    return chosen != NO_PE;
}
