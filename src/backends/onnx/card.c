#include "backends/onnx/card.h"

#include "os/library.h"

// CUDA's driver and AMD's HIP have these functions under other names. Each returns 0 after success.
typedef struct CardFunctions {
    int (*start)(unsigned flags);
    int (*get_device)(int *device, int number);
    int (*get_name)(char *name, int size, int device);
    int (*get_memory)(size_t *bytes, int device);
} CardFunctions;

// `files` ends in NULL.
static bool load_first(const char *const *files, const LibrarySymbol *symbols, int count) {
    for (; *files; files++)
        if (library_load(*files, "", symbols, count, &(Error){0}))
            return true;
    return false;
}

static void ask_driver(const CardFunctions *api, int gpu, OnnxCard *card) {
    int device = 0;
    size_t memory = 0;
    if (api->start(0) || api->get_device(&device, gpu) ||
        api->get_name(card->name, sizeof card->name, device) || api->get_memory(&memory, device))
        card->name[0] = '\0';
    card->memory = (int64_t)memory;
}

static void describe_nvidia(const Provider *provider, int gpu, OnnxCard *card) {
    static const char *const TENSORRT[] = {BY_SYSTEM("libnvinfer.so.10", "nvinfer_10.dll"),
                                           BY_SYSTEM("libnvinfer.so.11", "nvinfer_11.dll"),
                                           BY_SYSTEM("libnvinfer.so.8", "nvinfer.dll"), NULL};
    CardFunctions api;
    const LibrarySymbol symbols[] = {{"cuInit", &api.start},
                                     {"cuDeviceGet", &api.get_device},
                                     {"cuDeviceGetName", &api.get_name},
                                     {"cuDeviceTotalMem_v2", &api.get_memory}};
    if (library_load(NVIDIA_DRIVER_LIBRARY, "", symbols, COUNT_OF(symbols), &(Error){0}))
        ask_driver(&api, gpu, card);
    int32_t (*get_version)(void) = NULL;
    if (provider->builds_engine &&
        load_first(TENSORRT, &(LibrarySymbol){"getInferLibVersion", &get_version}, 1))
        card->compiler_version = get_version();
}

static void describe_amd(int gpu, OnnxCard *card) {
    static const char *const HIP[] = {BY_SYSTEM("libamdhip64.so.7", "amdhip64_7.dll"),
                                      BY_SYSTEM("libamdhip64.so.6", "amdhip64_6.dll"), NULL};
    CardFunctions api;
    int (*get_version)(int *version) = NULL;
    const LibrarySymbol symbols[] = {{"hipInit", &api.start},
                                     {"hipDeviceGet", &api.get_device},
                                     {"hipDeviceGetName", &api.get_name},
                                     {"hipDeviceTotalMem", &api.get_memory},
                                     {"hipRuntimeGetVersion", &get_version}};
    if (load_first(HIP, symbols, COUNT_OF(symbols))) {
        ask_driver(&api, gpu, card);
        get_version(&card->compiler_version);
    }
}

OnnxCard card_describe(const Provider *provider, int gpu) {
    OnnxCard card = {0};
    if (provider->vendor == VENDOR_NVIDIA)
        describe_nvidia(provider, gpu, &card);
    else if (provider->vendor == VENDOR_AMD)
        describe_amd(gpu, &card);
    return card;
}
