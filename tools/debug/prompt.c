/* SPDX-License-Identifier: MIT */
#include "tools/debug/prompt.h"

#include <ctype.h>
#include <errno.h>
#include <histedit.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/debug/commands.h"
#include "tools/debug/expression.h"

#define PROMPT           "(pto) "
#define LINE_BYTES       8192
#define HISTORY_LINES    1000
#define SCRIPT_DEPTH_MAX 16
#define NO_BREAK_SPACE   "\xc2\xa0"

/* Copies a line without its comment and outer blanks. The # of T#1 or in quotes begins none. */
static bool tidy(const char *line, char clean[LINE_BYTES])
{
    size_t length = 0;
    char quote = '\0'; /* that is open */

    for (; *line; line++) {
        char c = (char)(isspace((unsigned char)*line) ? ' ' : *line);
        bool begins_word = !quote && (!length || clean[length - 1] == ' ');

        if (!strncmp(line, UTF8_BOM, strlen(UTF8_BOM))) {
            line += strlen(UTF8_BOM) - 1;
            continue;
        }
        if (!quote && !strncmp(line, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE))) {
            line += strlen(NO_BREAK_SPACE) - 1;
            c = ' ';
        }
        if (c == '#' && begins_word)
            break;
        if (length == LINE_BYTES - 1)
            return refuse("a command has at most %d bytes", LINE_BYTES - 1);
        if (c == quote)
            quote = '\0';
        else if (begins_word && strchr(QUOTES, c))
            quote = c;
        if (length || c != ' ')
            clean[length++] = (char)(iscntrl((unsigned char)c) ? '?' : c);
    }
    while (length && clean[length - 1] == ' ')
        length--;
    clean[length] = '\0';
    return true;
}

bool prompt_run_line(struct session *session, const char *line)
{
    char clean[LINE_BYTES];

    return tidy(line, clean) && (!*clean || commands_run(session, clean));
}

/* Reads a line that ends in LF, CRLF or CR. It keeps a byte too many, for tidy() to refuse. */
static bool read_line(FILE *stream, char line[LINE_BYTES + 1], bool *after_cr)
{
    size_t length = 0;
    int c = getc(stream);

    if (c == '\n' && *after_cr)
        c = getc(stream);
    for (; c != EOF && c != '\n' && c != '\r'; c = getc(stream)) {
        if (length < LINE_BYTES)
            line[length++] = (char)(c ?: '?');
        else if (!c) /* /dev/zero has no end of line */
            break;
    }
    line[length] = '\0';
    *after_cr = c == '\r';
    return length || c != EOF;
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` in prompt_run_script() bounds it */
static bool run_lines(struct session *session, FILE *stream, const char *path)
{
    char line[LINE_BYTES + 1] = "", place[PATH_MAX], *name = program_invocation_name;
    bool good = true, after_cr = false;

    for (unsigned number = 1; good && !session->quitting && read_line(stream, line, &after_cr);
         number++) {
        if (number == 1 && (!strncmp(line, "\xff\xfe", 2) || !strncmp(line, "\xfe\xff", 2)))
            return refuse("%s is UTF-16; save it as UTF-8", path);
        /* fail() then begins its line with the place. */
        snprintf(place, sizeof(place), "%s:%u", path, number);
        program_invocation_name = place;
        good = prompt_run_line(session, line);
        program_invocation_name = name;
    }
    return ferror(stream) ? refuse("%s: %m", path) : good;
}

bool prompt_run_script(struct session *session, const char *path)
{
    static unsigned depth;
    FILE *stream;
    bool good;

    if (depth == SCRIPT_DEPTH_MAX)
        return refuse("scripts nest at most %d deep", SCRIPT_DEPTH_MAX);
    stream = fopen(path, "re");
    if (!stream)
        return refuse("%s: %m", path);
    depth++;
    good = run_lines(session, stream, path);
    depth--;
    fclose(stream);
    return good;
}

bool do_source(struct session *session, const char *text)
{
    char path[PATH_MAX];

    return take_path(&text, path, sizeof(path)) && prompt_run_script(session, path);
}

/* Runs what the user typed. `last` is the command for an empty line, or "". */
static void obey(struct session *session, const char *line, char last[LINE_BYTES])
{
    char clean[LINE_BYTES];

    session->repeating = !line[strspn(line, " \t\r\n")];
    if (!tidy(session->repeating ? last : line, clean) || !*clean)
        return;

    bool repeats = commands_run(session, clean) && commands_repeats(clean);

    snprintf(last, LINE_BYTES, "%s", repeats ? clean : "");
    session->repeating = false;
}

static void converse_plainly(struct session *session)
{
    char line[LINE_BYTES + 1] = "", last[LINE_BYTES] = "";
    bool after_cr = false;

    /* The input is the application's too, and the next prompt's: nothing is read ahead. */
    if (session->debuggee)
        setvbuf(stdin, NULL, _IONBF, 0);
    while (!session->quitting) {
        fputs(PROMPT, stdout);
        fflush(stdout);
        if (!read_line(stdin, line, &after_cr))
            break;
        obey(session, line, last);
    }
}

static const char *give_prompt(EditLine *editor)
{
    return PROMPT;
}

/* Tab finishes a command's name, if only one fits. */
static unsigned char complete(EditLine *editor, int key)
{
    const LineInfo *line = el_line(editor);
    size_t length = line->cursor - line->buffer;
    const char *name, *found = NULL;

    for (size_t i = 0; (name = commands_name(i)); i++) {
        if (strncmp(name, line->buffer, length) != 0)
            continue;
        if (found)
            return CC_ERROR;
        found = name;
    }
    if (!found)
        return CC_ERROR;
    el_insertstr(editor, found + length);
    el_insertstr(editor, " ");
    return CC_REFRESH;
}

/*
 * After one Ctrl-C the editor puts the debugger's own handler back. If that came between two reads,
 * the next must still end the read, and not restart it.
 */
static const char *edit_line(EditLine *editor)
{
    const bool output_failed = ferror(stdout);
    struct sigaction usual, cutting;
    const char *line;
    int length;

    sigaction(SIGINT, NULL, &usual);
    cutting = usual;
    cutting.sa_flags &= ~SA_RESTART;
    sigaction(SIGINT, &cutting, NULL);
    line = el_gets(editor, &length);
    sigaction(SIGINT, &usual, NULL);
    /* It may also have ended a write, which lost only the echo of the line. */
    if (interrupted && !output_failed)
        clearerr(stdout);
    return line;
}

static void converse_with_editor(struct session *session, EditLine *editor, History *lines)
{
    char last[LINE_BYTES] = "";
    HistEvent event;

    history(lines, &event, H_SETSIZE, HISTORY_LINES);
    history(lines, &event, H_SETUNIQUE, 1);
    el_set(editor, EL_PROMPT, give_prompt);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, lines);
    el_set(editor, EL_ADDFN, "complete", "Complete a command", complete);
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_source(editor, NULL);
    while (!session->quitting) {
        interrupted = false;
        fflush(stdout);

        const char *line = edit_line(editor);

        if (interrupted) {
            puts("\nQuit");
            continue;
        }
        if (!line)
            break;
        if (line[strspn(line, " \t\r\n")])
            history(lines, &event, H_ENTER, line);
        obey(session, line, last);
    }
}

void prompt_converse(struct session *session)
{
    EditLine *editor = NULL;
    History *lines = NULL;

    if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
        setlocale(LC_CTYPE, "");
        editor = el_init("pto", stdin, stdout, stderr);
        lines = history_init();
    }
    if (editor && lines)
        converse_with_editor(session, editor, lines);
    else
        converse_plainly(session);
    if (!session->quitting)
        puts("quit");
    if (lines)
        history_end(lines);
    if (editor)
        el_end(editor);
}
