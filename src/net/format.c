#include "net/format.h"

#include "net/tensor.h"

// lc0's versions, as 1000000 * major + 1000 * minor + patch.
enum { NEWEST_VERSION = 33000, ANY_VERSION = 97098099 };

static bool check_version(const Pb__Net *file, Error *error) {
    static const Pb__EngineVersion none = PB__ENGINE_VERSION__INIT;
    const Pb__EngineVersion *needed = file->min_version ? file->min_version : &none;
    const uint64_t version = 1000000ULL * needed->major + 1000ULL * needed->minor + needed->patch;
    if (version > NEWEST_VERSION && version != ANY_VERSION)
        return FAIL(error, "it needs the format of lc0 %u.%u.%u, and Leeward reads up to 0.33.0",
                    needed->major, needed->minor, needed->patch);
    if (version < NEWEST_VERSION && (!file->format || file->format->weights_encoding != ENCODING_LINEAR16))
        return FAIL(error, "its weights encoding is not LINEAR16, as nets before lc0 0.33 must have");
    return true;
}

static Pb__NetworkFormat fixed_up_header(const Pb__Net *file) {
    const Pb__Weights *weights = file->weights;
    Pb__NetworkFormat header = {.input = INPUT_CLASSICAL, .network = NETWORK_CLASSICAL};
    if (file->format && file->format->network_format)
        header = *file->format->network_format;

    if (header.network == NETWORK_CLASSICAL || header.network == NETWORK_SE) {
        header.network = NETWORK_SE_WITH_HEADS;
        header.policy = POLICY_CLASSICAL;
        header.value = VALUE_SCALAR;
    } else if (header.network == NETWORK_SE_WITH_HEADS && weights->n_encoder) {
        header.network = NETWORK_ATTENTION;
        if (weights->smolgen_w) {
            header.ffn_activation = FILE_RELU_SQUARED;
            header.smolgen_activation = FILE_SWISH;
        }
    } else if (header.network == NETWORK_ATTENTION_MULTIHEAD_LEGACY) {
        header.network = NETWORK_ATTENTION_MULTIHEAD;
    }
    if (header.network == NETWORK_ATTENTION && weights->policy_heads && weights->value_heads)
        header.input_embedding = EMBEDDING_DENSE;
    return header;
}

static bool check_range(const char *field, uint32_t value, uint32_t low, uint32_t high, Error *error) {
    return (value >= low && value <= high) || FAIL(error, "%s %u is not supported", field, value);
}

static bool check_header(const Pb__NetworkFormat *header, Error *error) {
    return check_range("network structure", header->network, NETWORK_CLASSICAL_WITH_HEADS,
                       NETWORK_ATTENTION_MULTIHEAD, error) &&
           (input_format_exists(header->input) ||
            FAIL(error, "input format %u is not supported", header->input)) &&
           check_range("policy format", header->policy, POLICY_CLASSICAL, POLICY_ATTENTION, error) &&
           check_range("value format", header->value, VALUE_SCALAR, VALUE_WDL, error) &&
           check_range("moves-left format", header->moves_left, 0, 1, error) &&
           check_range("default activation", header->default_activation, 0, 1, error) &&
           check_range("smolgen activation", header->smolgen_activation, 0, FILE_RELU_SQUARED, error) &&
           check_range("FFN activation", header->ffn_activation, 0, FILE_RELU_SQUARED, error) &&
           check_range("input embedding", header->input_embedding, 0, EMBEDDING_DENSE, error);
}

static bool is_onnx(const Pb__Net *file) {
    const Pb__NetworkFormat *header = file->format ? file->format->network_format : NULL;
    return (file->onnx_model && !file->weights) || (header && header->network == NETWORK_ONNX);
}

bool format_read(const Pb__Net *file, NetFormat *format, Error *error) {
    if (is_onnx(file))
        return FAIL(error,
                    "it holds an ONNX graph, which Leeward does not run; use the net it was made from");
    if (!file->weights)
        return FAIL(error, "it holds no weights; the file may be cut short");
    const Pb__NetworkFormat header = fixed_up_header(file);
    if (!check_version(file, error) || !check_header(&header, error))
        return false;

    const Activation usual = header.default_activation ? ACTIVATION_MISH : ACTIVATION_RELU;
    const Activation by_number[] = {usual,           ACTIVATION_MISH,  ACTIVATION_RELU,
                                    ACTIVATION_NONE, ACTIVATION_TANH,  ACTIVATION_SIGMOID,
                                    ACTIVATION_SELU, ACTIVATION_SWISH, ACTIVATION_RELU_SQUARED};
    *format = (NetFormat){
        .traits = {(InputFormat)header.input, header.value == VALUE_WDL, header.moves_left != 0},
        .is_tower = header.network <= NETWORK_SE_WITH_HEADS,
        .dense_embedding = header.input_embedding == EMBEDDING_DENSE,
        .policy = (PolicyFormat)header.policy,
        .activation = usual,
        .ffn_activation = by_number[header.ffn_activation],
        .smolgen_activation = by_number[header.smolgen_activation],
    };
    if (file->weights->n_residual && file->weights->n_encoder)
        return FAIL(error, "it has both residual blocks and encoders, which is not supported");
    return format->is_tower || format->policy == POLICY_ATTENTION ||
           FAIL(error, "an attention body needs the attention policy head");
}
