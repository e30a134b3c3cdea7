#include "net/format.h"

#include "net/tensor.h"

// lc0's versions, as 1000000 * major + 1000 * minor + patch.
enum { NEWEST_VERSION = 33000, ANY_VERSION = 97098099 };

static bool check_version(const Pb__Net *file, bool needs_weights, Error *error) {
    static const Pb__EngineVersion none = PB__ENGINE_VERSION__INIT;
    const Pb__EngineVersion *needed = file->min_version ? file->min_version : &none;
    const uint64_t version = 1000000ULL * needed->major + 1000ULL * needed->minor + needed->patch;
    if (version > NEWEST_VERSION && version != ANY_VERSION)
        return FAIL(error, "it needs the format of lc0 %u.%u.%u, and Leeward reads up to 0.33.0",
                    needed->major, needed->minor, needed->patch);
    const bool is_linear = file->format && file->format->weights_encoding == ENCODING_LINEAR16;
    if (needs_weights && version < NEWEST_VERSION && !is_linear)
        return FAIL(error, "its weights encoding is not LINEAR16, as nets before lc0 0.33 must have");
    return true;
}

static Pb__NetworkFormat stated_header(const Pb__Net *file) {
    if (file->format && file->format->network_format)
        return *file->format->network_format;
    return (Pb__NetworkFormat){
        .has_input = true, .input = INPUT_CLASSICAL, .has_network = true, .network = NETWORK_CLASSICAL};
}

static void fix_up(protobuf_c_boolean *is_present, uint32_t *field, uint32_t value) {
    *is_present = true;
    *field = value;
}

Pb__NetworkFormat format_fixed_up_header(const Pb__Net *file) {
    const Pb__Weights *weights = file->weights;
    Pb__NetworkFormat header = stated_header(file);
    if (!weights)
        return header;
    if (header.network == NETWORK_CLASSICAL || header.network == NETWORK_SE) {
        header.network = header.network == NETWORK_SE ? NETWORK_SE_WITH_HEADS : NETWORK_CLASSICAL_WITH_HEADS;
        fix_up(&header.has_policy, &header.policy, POLICY_CLASSICAL);
        fix_up(&header.has_value, &header.value, VALUE_SCALAR);
    } else if (header.network == NETWORK_SE_WITH_HEADS && weights->n_encoder) {
        header.network = NETWORK_ATTENTION;
        if (weights->smolgen_w) {
            fix_up(&header.has_ffn_activation, &header.ffn_activation, FILE_RELU_SQUARED);
            fix_up(&header.has_smolgen_activation, &header.smolgen_activation, FILE_SWISH);
        }
    } else if (header.network == NETWORK_ATTENTION_MULTIHEAD_LEGACY) {
        header.network = NETWORK_ATTENTION_MULTIHEAD;
    } else if (header.network == NETWORK_ONNX && format_has_layers(file)) {
        header.network = weights->n_encoder ? NETWORK_ATTENTION : NETWORK_SE_WITH_HEADS;
    }
    if (header.network == NETWORK_ATTENTION && weights->policy_heads && weights->value_heads) {
        header.network = NETWORK_ATTENTION_MULTIHEAD;
        fix_up(&header.has_input_embedding, &header.input_embedding, EMBEDDING_DENSE);
    } else if (header.network == NETWORK_ATTENTION && !header.input_embedding) {
        fix_up(&header.has_input_embedding, &header.input_embedding, EMBEDDING_MAP);
    }
    return header;
}

static bool check_range(const char *field, uint32_t value, uint32_t low, uint32_t high, Error *error) {
    return (value >= low && value <= high) || FAIL(error, "%s %u is not supported", field, value);
}

static bool check_input(uint32_t input, Error *error) {
    return input_format_exists(input) || FAIL(error, "input format %u is not supported", input);
}

static bool check_header(const Pb__NetworkFormat *header, Error *error) {
    return check_range("network structure", header->network, NETWORK_CLASSICAL_WITH_HEADS,
                       NETWORK_ATTENTION_MULTIHEAD, error) &&
           check_input(header->input, error) &&
           check_range("policy format", header->policy, POLICY_CLASSICAL, POLICY_ATTENTION, error) &&
           check_range("value format", header->value, VALUE_SCALAR, VALUE_WDL, error) &&
           check_range("moves-left format", header->moves_left, 0, 1, error) &&
           check_range("default activation", header->default_activation, 0, 1, error) &&
           check_range("smolgen activation", header->smolgen_activation, 0, FILE_RELU_SQUARED, error) &&
           check_range("FFN activation", header->ffn_activation, 0, FILE_RELU_SQUARED, error) &&
           check_range("input embedding", header->input_embedding, 0, EMBEDDING_DENSE, error);
}

bool format_says_onnx(const Pb__Net *file) {
    return stated_header(file).network == NETWORK_ONNX;
}

bool format_has_layers(const Pb__Net *file) {
    return file->weights && (file->weights->n_residual || file->weights->n_encoder);
}

bool format_read_wrapper(const Pb__Net *file, NetTraits *traits, Error *error) {
    const Pb__NetworkFormat header = stated_header(file);
    if (!check_version(file, false, error) || !check_input(header.input, error))
        return false;
    traits->input_format = (InputFormat)header.input;
    traits->has_moves_left = header.moves_left == 1;
    return true;
}

bool format_read(const Pb__Net *file, NetFormat *format, Error *error) {
    if (format_says_onnx(file) && !format_has_layers(file))
        return FAIL(error,
                    "its header announces an ONNX model, but it holds none; the file may be cut short");
    if (!file->weights)
        return FAIL(error, "it holds no weights; the file may be cut short");
    const Pb__NetworkFormat header = format_fixed_up_header(file);
    if (!check_version(file, true, error) || !check_header(&header, error))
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
