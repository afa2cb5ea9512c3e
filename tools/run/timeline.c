/* SPDX-License-Identifier: MIT */
/* A trace has a million records, so they are printed one by one, and no tree is built. */
#include "tools/run/timeline.h"

#include <inttypes.h>
#include <sys/param.h>

#include <pto/isa.h>

#include "tools/json_text.h"

struct timeline {
    FILE *stream;
    const struct pto_program *program;
    uint64_t code_address;
    uint64_t start_ns, end_ns;
    bool named[2 * PTO_PES];
    size_t open_regions[PTO_PES];
};

/* Tracks count from 1, in the order in which they are shown. */
static unsigned track(struct timeline *timeline, unsigned pe, bool regions)
{
    unsigned index = 2 * pe + !regions;

    if (!timeline->named[index])
        fprintf(timeline->stream,
                ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%u,\"name\":\"thread_name\","
                "\"args\":{\"name\":\"PE%u%s\"}}",
                index + 1, pe, regions ? " TRACE" : "");
    timeline->named[index] = true;
    return index + 1;
}

static double microseconds(uint64_t from_ns, uint64_t to_ns)
{
    return to_ns > from_ns ? (double)(to_ns - from_ns) / 1000 : 0;
}

static void open_event(struct timeline *timeline, char phase, unsigned tid, uint64_t time_ns,
                       const char *name)
{
    fprintf(timeline->stream, ",\n{\"ph\":\"%c\",\"pid\":1,\"tid\":%u,\"ts\":%.3f,\"name\":\"%s\"",
            phase, tid, microseconds(timeline->start_ns, time_ns), name);
}

static void close_event(struct timeline *timeline, const struct pto_trace_record *record)
{
    uint64_t offset = record->address - timeline->code_address;
    unsigned line = pto_program_get_line(timeline->program, offset);

    fprintf(timeline->stream, ",\"args\":{\"offset\":\"0x%" PRIx64 "\",\"core\":%u%s%s", offset,
            record->core, record->flags & PTO_TRACE_ATOMIC ? ",\"atomic\":true" : "",
            record->flags & PTO_TRACE_FAR ? ",\"far\":true" : "");
    if (line)
        fprintf(timeline->stream, ",\"line\":%u", line);
    fputs("}}", timeline->stream);
}

static void end_region(struct timeline *timeline, unsigned pe, uint64_t time_ns)
{
    timeline->open_regions[pe]--;
    open_event(timeline, 'E', track(timeline, pe, true), time_ns, "TRACE");
    fputc('}', timeline->stream);
}

static void write_record(struct timeline *timeline, const struct pto_trace_record *record)
{
    unsigned pe = record->pe;

    if (record->flags & PTO_TRACE_BEGIN) {
        timeline->open_regions[pe]++;
        open_event(timeline, 'B', track(timeline, pe, true), record->start_ns, "TRACE");
        close_event(timeline, record);
    }
    open_event(timeline, 'X', track(timeline, pe, false), record->start_ns, record->name);
    fprintf(timeline->stream, ",\"dur\":%.3f", microseconds(record->start_ns, record->end_ns));
    close_event(timeline, record);
    if (record->flags & PTO_TRACE_END && timeline->open_regions[pe])
        end_region(timeline, pe, record->end_ns);
}

static void write_head(const struct timeline *timeline)
{
    const char *name = pto_program_get_name(timeline->program);
    json_object *quoted = json_text(name ? name : "");

    fprintf(timeline->stream,
            "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":%s}}",
            json_object_to_json_string(quoted));
    json_object_put(quoted);
}

void timeline_write(FILE *stream, const struct pto_trace *trace, const struct pto_program *program,
                    uint64_t code_address)
{
    struct timeline timeline = {stream, program, code_address, .start_ns = UINT64_MAX};
    struct pto_trace_record record = {sizeof(record)};

    for (size_t i = 0; !pto_trace_get_record(trace, i, &record); i++) {
        timeline.start_ns = MIN(timeline.start_ns, record.start_ns);
        timeline.end_ns = MAX(timeline.end_ns, record.end_ns);
    }
    write_head(&timeline);
    for (size_t i = 0; !pto_trace_get_record(trace, i, &record); i++) {
        if (record.pe < PTO_PES)
            write_record(&timeline, &record);
    }
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        while (timeline.open_regions[pe])
            end_region(&timeline, pe, timeline.end_ns);
    }
    fputs("\n]}\n", stream);
}
