/* SPDX-License-Identifier: MIT */
#include "tools/debug/commands.h"

#include <ctype.h>
#include <string.h>

#include "tools/debug/control.h"
#include "tools/debug/inspect.h"
#include "tools/debug/memory.h"
#include "tools/debug/prompt.h"
#include "tools/debug/source.h"
#include "tools/debug/stops.h"

struct command {
    const char *name;
    const char *aliases; /* each between spaces; any start of a name serves if it is only one's */
    bool (*run)(struct session *session, const char *text);
    bool repeats;
    const char *operands, *summary, *details;
};

static bool do_help(struct session *session, const char *text);
static bool do_info(struct session *session, const char *text);

static bool do_quit(struct session *session, const char *text)
{
    uint64_t status;

    if (!at_end(&text)) {
        if (!take_number(session, &text, "an exit status", 0, 255, &status) || !expect_end(&text))
            return false;
        session->exit_status = (int)status;
    }
    session->quitting = true;
    return true;
}

#define PLACE_HELP "A PLACE is a line, FILE:LINE, a label, an operation such as TEXP, or *OFFSET.\n"
#define FORMAT_HELP                                                                         \
    "A FORMAT is a type such as FP16 or S8, or one of x, d, u and f with a size of b, h,\n" \
    "w or g.\n"
#define TILE_HELP                                                                           \
    "A TILE is T#1 to N#16, or this PE's lane of S0 to S255. A part of one is written as\n" \
    "in NumPy: T#1[2:4, 0:8], T#1[3] or T#1[0, -1].\n"

static const struct command commands[] = {
    {"run", " r ", do_run, false, "", "Run the program from its start",
     "Its arrays get their first contents again, and are saved if it finishes.\n"},
    {"start", "", do_start, false, "", "The same, but stop before its first block"},
    {"continue", " c ", do_continue, true, "", "Go on, also after a trap",
     "After a fault, the instruction or block runs again. Ctrl-C pauses the program.\n"},
    {"step", " s n next si stepi ", do_step, true, "[N]",
     "Run until this PE has committed N blocks", "The other PEs take their turns meanwhile.\n"},
    {"kill", "", do_kill, false, "", "End the program, and save nothing"},
    {"break", " b ", do_break, false, "[PLACE] [if EXPR]", "Stop before a block",
     PLACE_HELP "Each PE stops there, unless a condition picks one: break TEXP if pe == 2\n"},
    {"tbreak", "", do_tbreak, false, "[PLACE] [if EXPR]", "The same, once", PLACE_HELP},
    {"watch", "", do_watch, false, "[/FORMAT] ADDRESS[, BYTES]",
     "Stop after a block that changes this memory",
     "Without BYTES it watches one element.\n" FORMAT_HELP},
    {"catch", "", do_catch, false, "nan", "Stop after a block that makes a NaN or an infinity",
     "A load counts as making what it reads. A block that only passes one on does not.\n"},
    {"delete", " d ", do_delete, false, "[N...]", "Remove these stops, or all"},
    {"disable", " dis ", do_disable, false, "[N...]", "Keep them, but do not stop there"},
    {"enable", " en ", do_enable, false, "[N...]", "Stop there again"},
    {"print", " p ", do_print, true, "[/FORMAT] TILE|EXPR", "Show a tile, a register or a sum",
     TILE_HELP
     "An EXPR has integers, GPRs, pc, pe, $t#1 to $u#4 and C's operators. S3 is a Shared\n"
     "register, and s3 a GPR. print/x shows a tile's bits.\n" FORMAT_HELP},
    {"save", "", do_save, false, "TILE FILE.npy", "Write a tile for NumPy",
     TILE_HELP
     "A type that NumPy lacks is saved as float32, int8 or uint8, with the same values.\n"},
    {"x", "", do_examine, true, "[/FORMAT] ADDRESS", "Show memory, as in x/8FP32 a0+64",
     FORMAT_HELP
     "A count may come first. The default is one element of the array at the address.\n"},
    {"set", "", do_set, false, "REGISTER = EXPR", "Change a GPR or pc of this PE"},
    {"pe", " thread ", do_pe, false, "[N]", "Choose the PE that commands are about"},
    {"job", "", do_job, false, "[N]", "Choose a job of a core dump"},
    {"info", " i ", do_info, false, "TOPIC", "List tiles, registers, breakpoints, pes or jobs"},
    {"where", " bt backtrace frame ", do_where, false, "", "Show where this PE is"},
    {"list", " l ", do_list, true, "[PLACE|FIRST,LAST]", "Show source lines, or the next ten",
     PLACE_HELP},
    {"disassemble", "", do_disassemble, false, "[PLACE|all]", "Show a block's instructions",
     PLACE_HELP},
    {"source", "", do_source, false, "FILE", "Run the commands in a file, up to one that fails"},
    {"help", " h ", do_help, false, "[COMMAND]", "List the commands, or describe one"},
    {"quit", " q exit detach ", do_quit, false, "[STATUS]", "Leave the debugger"},
    {0},
};

static const struct command topics[] = {
    {"tiles", " t ", do_info_tiles},
    {"registers", "", do_info_registers},
    {"breakpoints", " watchpoints ", do_info_breakpoints},
    {"pes", " threads ", do_info_pes},
    {"jobs", "", do_info_jobs},
    {0},
};

/* Takes a name. Without a match, `choices` has the names that it may mean, or is empty. */
static const struct command *find(const struct command *table, const char **text,
                                  char choices[WORD_MAX])
{
    const struct command *found = NULL;
    char alias[WORD_MAX];
    int length = 0, count = 0;

    while (isalpha((unsigned char)(*text)[length]) && length < WORD_MAX / 2)
        length++;
    snprintf(alias, sizeof(alias), " %.*s ", length, *text);
    *choices = '\0';
    for (; length && table->name; table++) {
        bool starts = !strncasecmp(table->name, *text, length);

        if ((starts && !table->name[length]) || strcasestr(table->aliases, alias)) {
            *text += length;
            return table;
        }
        if (starts) {
            snprintf(strchr(choices, '\0'), WORD_MAX - strlen(choices), "%s%s",
                     count++ ? " or " : "", table->name);
            found = table;
        }
    }
    *text += count == 1 ? length : 0;
    return count == 1 ? found : NULL;
}

static const struct command *take_command(const char **text)
{
    char choices[WORD_MAX];
    const struct command *command = find(commands, text, choices);
    size_t length = strcspn(*text, " \t");
    int shown = length < 40 ? (int)length : 40;

    if (!command && *choices)
        fail("'%.*s' may mean %s", shown, *text, choices);
    else if (!command)
        fail("there is no command '%.*s'; `help` lists them", shown, *text);
    return command;
}

static bool do_info(struct session *session, const char *text)
{
    char choices[WORD_MAX];
    const struct command *topic = at_end(&text) ? NULL : find(topics, &text, choices);

    return topic ? topic->run(session, text)
                 : refuse("`info` takes tiles, registers, breakpoints, pes or jobs");
}

static void print_summary(const struct command *command)
{
    char usage[WORD_MAX];

    snprintf(usage, sizeof(usage), "%s %s", command->name, command->operands);
    printf("%-33s %s\n", usage, command->summary);
}

static bool do_help(struct session *session, const char *text)
{
    const struct command *command;

    if (at_end(&text)) {
        for (command = commands; command->name; command++)
            print_summary(command);
        puts("\nA command may be abbreviated. An empty line repeats continue, step, print, x or "
             "list.");
        return true;
    }
    command = take_command(&text);
    if (!command)
        return false;
    print_summary(command);
    if (*command->aliases)
        printf("Also:%.*s\n", (int)strlen(command->aliases) - 1, command->aliases);
    fputs(command->details ?: "", stdout);
    return true;
}

bool commands_run(struct session *session, const char *line)
{
    const struct command *command = take_command(&line);

    interrupted = false;
    at_end(&line);
    return command && command->run(session, line);
}

bool commands_repeats(const char *line)
{
    char choices[WORD_MAX];
    const struct command *command = find(commands, &line, choices);

    return command && command->repeats;
}

const char *commands_name(size_t index)
{
    return commands[index].name;
}
