// Fills in the message of a weight file, and lowers it as any other. The weights are scaled so that
// activations keep a usual size, and the outputs depend on the position.
#include "net/synthetic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "net/format.h"
#include "net/lower.h"
#include "net/planes.h"
#include "net/tensor.h"

// The seed is part of each net's hash. Change it whenever the weights change, since results are cached by the
// hash.
enum { SEED = 1 };

enum { MAX_DEPTH = 15, CONVOLUTION_POLICY_PLANES = 80, LANES = 4 };

typedef struct Shape {
    const char *name;
    int depth, width;
    int heads, ffn;            // A tower has no heads.
    int position_code;         // Channels of PE_DENSE. 0 is PE_MAP.
    int compressed, smolgen;   // Smolgen's channels for each square, and the width of its hidden layers.
    int value, length, hidden; // Channels for each square in the value and moves-left heads, and after that.
    uint32_t ffn_activation;   // As the file numbers them; 0 is the default activation.
} Shape;

static const Shape SHAPES[] = {
    {"bt4", 15, 1024, .heads = 32, .ffn = 1536, .position_code = 512, .compressed = 32, .smolgen = 256,
     .value = 128, .length = 32, .hidden = 128},
    {"t1", 10, 256, .heads = 8, .ffn = 1024, .compressed = 32, .smolgen = 256, .value = 32, .length = 8,
     .hidden = 128, .ffn_activation = FILE_RELU_SQUARED},
    {"15x192", 15, 192, .value = 32, .length = 8, .hidden = 128},
    {"small-transformer", 2, 64, .heads = 2, .ffn = 96, .position_code = 16, .compressed = 8, .smolgen = 32,
     .value = 16, .length = 8, .hidden = 32},
    {"small-tower", 2, 32, .value = 16, .length = 8, .hidden = 32},
};

typedef struct DrawnLayer {
    struct DrawnLayer *previous;
    Pb__Layer layer;
    uint64_t words[];
} DrawnLayer;

// Holds every part of the message, so that only the tensors are allocated one by one.
typedef struct Maker {
    const Shape *shape;
    Random random;
    bool is_out_of_memory;
    Pb__Weights weights;
    Pb__Ffn embedding_ffn;
    Pb__ConvBlock input, policy1, policy, value, moves_left;
    struct {
        Pb__Residual residual;
        Pb__ConvBlock conv1, conv2;
        Pb__SeUnit se;
    } blocks[MAX_DEPTH];
    struct {
        Pb__EncoderLayer layer;
        Pb__Mha mha;
        Pb__Smolgen smolgen;
        Pb__Ffn ffn;
    } encoders[MAX_DEPTH];
    Pb__Residual *block_list[MAX_DEPTH];
    Pb__EncoderLayer *encoder_list[MAX_DEPTH];
    DrawnLayer *last_layer;
} Maker;

// Four 16-bit numbers side by side. Each is the sum of four uniform ones, which is close to normal, and far
// cheaper to draw.
static uint64_t draw_lanes(Random *random) {
    uint64_t sum = 0;
    for (int i = 0; i < 4; i++)
        sum += random_next(random) & 0x3fff3fff3fff3fffULL;
    return sum;
}

// A layer of random numbers in LINEAR16, which takes half the memory of floats. NULL if memory runs out.
static Pb__Layer *draw(Maker *maker, int count, float mean, float deviation) {
    const size_t words = (size_t)divide_up(count, LANES);
    DrawnLayer *drawn = malloc(sizeof *drawn + words * sizeof(uint64_t));
    maker->is_out_of_memory |= !drawn;
    if (!drawn)
        return NULL;
    drawn->previous = maker->last_layer;
    maker->last_layer = drawn;
    Random random = {random_next(&maker->random)};
    for (size_t i = 0; i < words; i++)
        drawn->words[i] = draw_lanes(&random);
    const float reach = sqrtf(12) * deviation; // From the middle of such a sum to its ends.
    drawn->layer = (Pb__Layer){.min_val = mean - reach,
                               .max_val = mean + reach,
                               .params = {(size_t)count * sizeof(uint16_t), (uint8_t *)drawn->words}};
    return &drawn->layer;
}

// A random matrix whose outputs are about `gain` times as large as its inputs.
static Pb__Layer *matrix(Maker *maker, int outputs, int inputs, float gain) {
    return draw(maker, outputs * inputs, 0, gain / sqrtf((float)inputs));
}

static Pb__Layer *bias(Maker *maker, int count) {
    return draw(maker, count, 0, 0.1F);
}

// These set the two members that DENSE_OF() and NORM_OF() read.
#define DENSE(maker, message, stem, outputs, inputs, gain)                                                   \
    ((message)->stem##_w = matrix(maker, outputs, inputs, gain), (message)->stem##_b = bias(maker, outputs))
#define NORM(maker, message, stem, count)                                                                    \
    ((message)->stem##_gammas = draw(maker, count, 1, 0.1F), (message)->stem##_betas = bias(maker, count))

// Multiplies `count` columns of a matrix whose mean is 0 by a factor below 1.
static void shrink_columns(Pb__Layer *layer, int columns, int first, int count, float factor) {
    const float middle = 0.5F * UINT16_MAX;
    for (size_t row = 0; row < layer_count(layer); row += (size_t)columns) {
        for (int column = first; column < first + count; column++) {
            uint16_t element;
            uint8_t *bytes = layer->params.data + (row + column) * sizeof element;
            memcpy(&element, bytes, sizeof element);
            element = (uint16_t)lrintf(middle + factor * ((float)element - middle));
            memcpy(bytes, &element, sizeof element);
        }
    }
}

// The first layer's weights. They are scaled for inputs of which few are set on a square, except that the
// clock plane goes up to 100, and that the `code` inputs after the planes are all in use.
static Pb__Layer *input_matrix(Maker *maker, int taps, int code) {
    const int columns = INPUT_PLANES * taps + code;
    const float deviation = 0.3F / sqrtf((float)taps);
    Pb__Layer *layer = draw(maker, maker->shape->width * columns, 0, deviation);
    shrink_columns(layer, columns, CLOCK_PLANE * taps, taps, 0.05F);
    if (code)
        shrink_columns(layer, columns, INPUT_PLANES * taps, code, 0.5F / sqrtf((float)code) / deviation);
    return layer;
}

static Pb__ConvBlock *convolution(Maker *maker, Pb__ConvBlock *block, int outputs, int taps, float gain) {
    block->weights = matrix(maker, outputs, taps * maker->shape->width, gain);
    block->biases = bias(maker, outputs);
    return block;
}

static Pb__Residual *make_block(Maker *maker, int index) {
    const int width = maker->shape->width;
    const int squeezed = width / 4;
    Pb__Residual *block = &maker->blocks[index].residual;
    block->conv1 = convolution(maker, &maker->blocks[index].conv1, width, 9, 1.4F);
    block->conv2 = convolution(maker, &maker->blocks[index].conv2, width, 9, 0.7F);
    block->se = &maker->blocks[index].se;
    block->se->w1 = matrix(maker, squeezed, width, 0.5F);
    block->se->b1 = bias(maker, squeezed);
    block->se->w2 = matrix(maker, 2 * width, squeezed, 0.5F);
    block->se->b2 = bias(maker, 2 * width);
    return block;
}

static void make_tower(Maker *maker, Pb__NetworkFormat *header) {
    const Shape *shape = maker->shape;
    Pb__Weights *weights = &maker->weights;
    header->network = NETWORK_SE_WITH_HEADS;
    header->policy = POLICY_CONVOLUTION;
    weights->input = &maker->input;
    weights->input->weights = input_matrix(maker, 9, 0);
    weights->input->biases = bias(maker, shape->width);
    weights->residual = maker->block_list;
    for (int i = 0; i < shape->depth; i++)
        weights->residual[weights->n_residual++] = make_block(maker, i);
    weights->policy1 = convolution(maker, &maker->policy1, shape->width, 9, 1);
    weights->policy = convolution(maker, &maker->policy, CONVOLUTION_POLICY_PLANES, 9, 2);
    weights->value = convolution(maker, &maker->value, shape->value, 1, 2);
    weights->moves_left = convolution(maker, &maker->moves_left, shape->length, 1, 1);
}

static Pb__Ffn *make_ffn(Maker *maker, Pb__Ffn *ffn) {
    DENSE(maker, ffn, dense1, maker->shape->ffn, maker->shape->width, 1);
    DENSE(maker, ffn, dense2, maker->shape->width, maker->shape->ffn, 1);
    return ffn;
}

static Pb__Smolgen *make_smolgen(Maker *maker, Pb__Smolgen *smolgen) {
    const Shape *shape = maker->shape;
    smolgen->compress = matrix(maker, shape->compressed, shape->width, 1);
    DENSE(maker, smolgen, dense1, shape->smolgen, SQUARES * shape->compressed, 1);
    NORM(maker, smolgen, ln1, shape->smolgen);
    DENSE(maker, smolgen, dense2, shape->smolgen * shape->heads, shape->smolgen, 1);
    NORM(maker, smolgen, ln2, shape->smolgen * shape->heads);
    return smolgen;
}

static Pb__EncoderLayer *make_encoder(Maker *maker, int index) {
    const int width = maker->shape->width;
    Pb__EncoderLayer *layer = &maker->encoders[index].layer;
    layer->mha = &maker->encoders[index].mha;
    DENSE(maker, layer->mha, q, width, width, 1);
    DENSE(maker, layer->mha, k, width, width, 1);
    DENSE(maker, layer->mha, v, width, width, 1);
    DENSE(maker, layer->mha, dense, width, width, 1);
    layer->mha->smolgen = make_smolgen(maker, &maker->encoders[index].smolgen);
    NORM(maker, layer, ln1, width);
    layer->ffn = make_ffn(maker, &maker->encoders[index].ffn);
    NORM(maker, layer, ln2, width);
    return layer;
}

static void make_embedding(Maker *maker) {
    const int width = maker->shape->width;
    const int code = maker->shape->position_code;
    Pb__Weights *weights = &maker->weights;
    weights->ip_emb_w = input_matrix(maker, 1, code ? code : SQUARES);
    weights->ip_emb_b = bias(maker, width);
    weights->ip_mult_gate = draw(maker, width * SQUARES, 1, 0.1F);
    weights->ip_add_gate = draw(maker, width * SQUARES, 0, 0.3F);
    if (!code)
        return;
    // The gain makes up for the inputs that are 0: there are at most 32 men.
    DENSE(maker, weights, ip_emb_preproc, SQUARES * code, BOARD_PLANES * SQUARES, 5);
    NORM(maker, weights, ip_emb_ln, width);
    weights->ip_emb_ffn = make_ffn(maker, &maker->embedding_ffn);
    NORM(maker, weights, ip_emb_ffn_ln, width);
}

static void make_transformer(Maker *maker, Pb__NetworkFormat *header) {
    const Shape *shape = maker->shape;
    Pb__Weights *weights = &maker->weights;
    header->network = NETWORK_ATTENTION;
    header->policy = POLICY_ATTENTION;
    header->input_embedding = shape->position_code ? EMBEDDING_DENSE : EMBEDDING_MAP;
    header->default_activation = 1; // Mish.
    header->smolgen_activation = FILE_SWISH;
    header->ffn_activation = shape->ffn_activation;
    make_embedding(maker);
    weights->headcount = (uint32_t)shape->heads;
    weights->smolgen_w = matrix(maker, SQUARES * SQUARES, shape->smolgen, 1);
    weights->encoder = maker->encoder_list;
    for (int i = 0; i < shape->depth; i++)
        weights->encoder[weights->n_encoder++] = make_encoder(maker, i);
    DENSE(maker, weights, ip_pol, shape->width, shape->width, 1);
    DENSE(maker, weights, ip2_pol, shape->width, shape->width, 1.5F);
    DENSE(maker, weights, ip3_pol, shape->width, shape->width, 1.5F);
    weights->ip4_pol_w = matrix(maker, 4, shape->width, 1);
    DENSE(maker, weights, ip_val, shape->value, shape->width, 1);
    DENSE(maker, weights, ip_mov, shape->length, shape->width, 1);
}

// The layers of the value and moves-left heads that both bodies have.
static void make_scalar_heads(Maker *maker) {
    const Shape *shape = maker->shape;
    Pb__Weights *weights = &maker->weights;
    DENSE(maker, weights, ip1_val, shape->hidden, SQUARES * shape->value, 1.4F);
    DENSE(maker, weights, ip2_val, 3, shape->hidden, 1.4F);
    DENSE(maker, weights, ip1_mov, shape->hidden, SQUARES * shape->length, 1);
    weights->ip2_mov_w = matrix(maker, 1, shape->hidden, 10);
    weights->ip2_mov_b = draw(maker, 1, 60, 0);
}

static const Shape *shape_named(const char *name, Error *error) {
    char known[128] = "";
    for (const Shape *shape = SHAPES; shape < SHAPES + COUNT_OF(SHAPES); shape++) {
        if (strcmp(name, shape->name) == 0)
            return shape;
        text_append(known, sizeof known, "%s%s", shape > SHAPES ? ", " : "", shape->name);
    }
    error_set(error, "there is no shape '%.200s'; the shapes are %s", name, known);
    return NULL;
}

static Net *make_net(Maker *maker, Error *error) {
    const uint64_t hash = hash_bytes(SEED, maker->shape->name, strlen(maker->shape->name));
    maker->random.state = hash;
    Pb__NetworkFormat header = {.input = INPUT_CLASSICAL, .value = VALUE_WDL, .moves_left = 1};
    if (maker->shape->heads)
        make_transformer(maker, &header);
    else
        make_tower(maker, &header);
    make_scalar_heads(maker);
    if (maker->is_out_of_memory) {
        error_set(error, "out of memory");
        return NULL;
    }
    Pb__Format format = {.weights_encoding = ENCODING_LINEAR16, .network_format = &header};
    return net_lower(&(Pb__Net){.format = &format, .weights = &maker->weights}, hash,
                     (HeadChoice){.ignores_unknown_fields = true}, error);
}

Net *net_synthesize(const char *shape, Error *error) {
    Maker maker = {.shape = shape_named(shape, error)};
    if (!maker.shape)
        return NULL;
    Net *net = make_net(&maker, error);
    while (maker.last_layer) {
        DrawnLayer *drawn = maker.last_layer;
        maker.last_layer = drawn->previous;
        free(drawn);
    }
    if (!net)
        error_prefix(error, "cannot make the net %s", shape);
    return net;
}
