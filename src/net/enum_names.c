#include "net/enum_names.h"

#include <string.h>

#include "base/text.h"

static const struct {
    HeaderEnum kind;
    uint32_t number;
    const char *name;
} NAMES[] = {
    {ENUM_ENCODING, 0, "UNKNOWN"},
    {ENUM_ENCODING, 1, "LINEAR16"},
    {ENUM_INPUT, 0, "INPUT_UNKNOWN"},
    {ENUM_INPUT, 1, "INPUT_CLASSICAL_112_PLANE"},
    {ENUM_INPUT, 2, "INPUT_112_WITH_CASTLING_PLANE"},
    {ENUM_INPUT, 3, "INPUT_112_WITH_CANONICALIZATION"},
    {ENUM_INPUT, 4, "INPUT_112_WITH_CANONICALIZATION_HECTOPLIES"},
    {ENUM_INPUT, 5, "INPUT_112_WITH_CANONICALIZATION_V2"},
    {ENUM_INPUT, 132, "INPUT_112_WITH_CANONICALIZATION_HECTOPLIES_ARMAGEDDON"},
    {ENUM_INPUT, 133, "INPUT_112_WITH_CANONICALIZATION_V2_ARMAGEDDON"},
    {ENUM_NETWORK, 0, "NETWORK_UNKNOWN"},
    {ENUM_NETWORK, 1, "NETWORK_CLASSICAL"},
    {ENUM_NETWORK, 2, "NETWORK_SE"},
    {ENUM_NETWORK, 3, "NETWORK_CLASSICAL_WITH_HEADFORMAT"},
    {ENUM_NETWORK, 4, "NETWORK_SE_WITH_HEADFORMAT"},
    {ENUM_NETWORK, 5, "NETWORK_ONNX"},
    {ENUM_NETWORK, 6, "NETWORK_ATTENTIONBODY_WITH_HEADFORMAT"},
    {ENUM_NETWORK, 7, "NETWORK_ATTENTIONBODY_WITH_MULTIHEADFORMAT"},
    {ENUM_NETWORK, 134, "NETWORK_AB_LEGACY_WITH_MULTIHEADFORMAT"},
    {ENUM_POLICY, 0, "POLICY_UNKNOWN"},
    {ENUM_POLICY, 1, "POLICY_CLASSICAL"},
    {ENUM_POLICY, 2, "POLICY_CONVOLUTION"},
    {ENUM_POLICY, 3, "POLICY_ATTENTION"},
    {ENUM_VALUE, 0, "VALUE_UNKNOWN"},
    {ENUM_VALUE, 1, "VALUE_CLASSICAL"},
    {ENUM_VALUE, 2, "VALUE_WDL"},
    {ENUM_VALUE, 3, "VALUE_PARAM"},
    {ENUM_MOVES_LEFT, 0, "MOVES_LEFT_NONE"},
    {ENUM_MOVES_LEFT, 1, "MOVES_LEFT_V1"},
    {ENUM_DEFAULT_ACTIVATION, 0, "DEFAULT_ACTIVATION_RELU"},
    {ENUM_DEFAULT_ACTIVATION, 1, "DEFAULT_ACTIVATION_MISH"},
    {ENUM_ACTIVATION, 0, "ACTIVATION_DEFAULT"},
    {ENUM_ACTIVATION, 1, "ACTIVATION_MISH"},
    {ENUM_ACTIVATION, 2, "ACTIVATION_RELU"},
    {ENUM_ACTIVATION, 3, "ACTIVATION_NONE"},
    {ENUM_ACTIVATION, 4, "ACTIVATION_TANH"},
    {ENUM_ACTIVATION, 5, "ACTIVATION_SIGMOID"},
    {ENUM_ACTIVATION, 6, "ACTIVATION_SELU"},
    {ENUM_ACTIVATION, 7, "ACTIVATION_SWISH"},
    {ENUM_ACTIVATION, 8, "ACTIVATION_RELU_2"},
    {ENUM_ACTIVATION, 9, "ACTIVATION_SOFTMAX"},
    {ENUM_EMBEDDING, 0, "INPUT_EMBEDDING_NONE"},
    {ENUM_EMBEDDING, 1, "INPUT_EMBEDDING_PE_MAP"},
    {ENUM_EMBEDDING, 2, "INPUT_EMBEDDING_PE_DENSE"},
    {ENUM_DATA_TYPE, 0, "UNKNOWN_DATATYPE"},
    {ENUM_DATA_TYPE, 1, "FLOAT"},
    {ENUM_DATA_TYPE, 10, "FLOAT16"},
    {ENUM_DATA_TYPE, 16, "BFLOAT16"},
};

const char *enum_name(HeaderEnum kind, uint32_t number) {
    for (int i = 0; i < COUNT_OF(NAMES); i++)
        if (NAMES[i].kind == kind && NAMES[i].number == number)
            return NAMES[i].name;
    return NULL;
}

bool enum_number(HeaderEnum kind, const char *name, uint32_t *number, Error *error) {
    char known[512] = "";
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        if (NAMES[i].kind != kind)
            continue;
        if (strcmp(NAMES[i].name, name) == 0) {
            *number = NAMES[i].number;
            return true;
        }
        text_append(known, sizeof known, "%s%s", *known ? ", " : "", NAMES[i].name);
    }
    return FAIL(error, "'%.200s' is not one of %s", name, known);
}
