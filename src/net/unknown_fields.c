#include "net/unknown_fields.h"

#include <string.h>

#include "base/text.h"

// Fields that lc0's schema has and ours lacks. lc0 computes nothing from them.
static const struct {
    const ProtobufCMessageDescriptor *message;
    uint32_t number;
} HARMLESS[] = {
    {&pb__layer__descriptor, 5},        // dims
    {&pb__weights__descriptor, 36},     // smolgen_b
    {&pb__value_head__descriptor, 9},   // ip_val_cat_w
    {&pb__value_head__descriptor, 10},  // ip_val_cat_b
    {&pb__policy_heads__descriptor, 7}, // policy_head_map
    {&pb__value_heads__descriptor, 4},  // value_head_map
};

enum { MOST_NAMED = 8, NAME_SIZE = 48 };

// The unknown fields found so far. One that recurs in every layer is named once.
typedef struct Findings {
    char names[MOST_NAMED][NAME_SIZE];
    int count;
    bool has_more;
} Findings;

static void note(const ProtobufCMessageDescriptor *message, uint32_t number, Findings *findings) {
    for (int i = 0; i < COUNT_OF(HARMLESS); i++)
        if (HARMLESS[i].message == message && HARMLESS[i].number == number)
            return;
    char name[NAME_SIZE] = "";
    text_append(name, sizeof name, "field %u of %s", number, message->short_name);
    for (int i = 0; i < findings->count; i++)
        if (strcmp(findings->names[i], name) == 0)
            return;
    if (findings->count < MOST_NAMED)
        memcpy(findings->names[findings->count++], name, sizeof name);
    else
        findings->has_more = true;
}

// The schema has no message that contains itself, which bounds the depth.
static void look_in(const ProtobufCMessage *message, Findings *findings) {
    if (!message)
        return;
    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    for (unsigned i = 0; i < message->n_unknown_fields; i++)
        note(descriptor, message->unknown_fields[i].tag, findings);
    for (unsigned i = 0; i < descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &descriptor->fields[i];
        if (field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        const void *member = (const char *)message + field->offset;
        if (field->label != PROTOBUF_C_LABEL_REPEATED) {
            look_in(*(ProtobufCMessage *const *)member, findings);
            continue;
        }
        const void *count = (const char *)message + field->quantifier_offset;
        ProtobufCMessage *const *items = *(ProtobufCMessage *const *const *)member;
        for (size_t item = 0; item < *(const size_t *)count; item++)
            look_in(items[item], findings);
    }
}

bool check_fields_are_known(const Pb__Net *file, const char *remedy, Error *error) {
    Findings findings = {0};
    if (file->format)
        look_in((const ProtobufCMessage *)file->format->network_format, &findings);
    look_in((const ProtobufCMessage *)file->weights, &findings);
    char list[MOST_NAMED * (NAME_SIZE + 2)] = "";
    for (int i = 0; i < findings.count; i++)
        text_append(list, sizeof list, "%s%s", i ? ", " : "", findings.names[i]);
    return !findings.count ||
           FAIL(error,
                "it has fields that Leeward does not know, which may change what it computes: %s%s. To %s",
                list, findings.has_more ? ", and more" : "", remedy);
}
