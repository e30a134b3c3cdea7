#include "backends/gpu/race/wire.h"

#include <stdio.h>

#include "backends/gpu/race/race.h"

// Each byte becomes two letters from 'a' to 'p': its high four bits, and then its low four.
void record_to_text(const RaceRecord *record, char text[RECORD_TEXT_SIZE]) {
    const unsigned char *bytes = (const unsigned char *)record;
    for (size_t i = 0; i < sizeof *record; i++) {
        text[2 * i] = (char)('a' + bytes[i] / 16);
        text[2 * i + 1] = (char)('a' + bytes[i] % 16);
    }
    text[RECORD_TEXT_SIZE - 1] = '\0';
}

bool record_from_text(RaceRecord *record, Text text) {
    if (text.length != RECORD_TEXT_SIZE - 1)
        return false;
    unsigned char *bytes = (unsigned char *)record;
    for (size_t i = 0; i < sizeof *record; i++)
        bytes[i] = (unsigned char)((text.start[2 * i] - 'a') * 16 + (text.start[2 * i + 1] - 'a'));
    return true;
}

static void send(const char *kind, const char *text) {
    printf("\n%s%s\n", kind, text); // A driver may have left a line open.
    fflush(stdout);
}

static void pulse(void) {
    send(WIRE_PULSE, "");
    for (int c = 0; c != '\n' && c != EOF;)
        c = getchar();
}

static void publish(const RaceRecord *record) {
    char text[RECORD_TEXT_SIZE];
    record_to_text(record, text);
    send(WIRE_RECORD, text);
}

void race_refuse(const char *reason) {
    send(WIRE_ENDED, reason);
}

bool race_serve(GpuContext *context, const RaceRules *rules, Error *error) {
    RaceRecord record;
    char line[RECORD_TEXT_SIZE + 2];
    pulse(); // The engine sends the record only now, so that it never waits for room in the pipe.
    if (!fgets(line, sizeof line, stdin) || !record_from_text(&record, text_trim(text_of(line))))
        return FAIL(error, RACE_MODE " is for the program's own use");
    if (record.subject != race_record_key(context, rules).hash)
        race_refuse("the net's file has changed");
    else if (race_run(context, rules, &record, (RaceLink){pulse, publish}, error) == RACE_ENDED)
        send(WIRE_ENDED, record.is_complete ? "" : error->message);
    return true;
}
