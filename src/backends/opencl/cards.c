// Finding OpenCL's libraries and devices.
#include <string.h>

#include "backends/opencl/state.h"
#include "build_features.h"

enum { MAX_PLATFORMS = 16, MAX_CARDS = 64 };

bool opencl_check(cl_int status, const char *step, Error *error) {
    const bool is_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
                           status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
    return status == CL_SUCCESS || FAIL(error, "OpenCL error %d%s in %s", status,
                                        is_memory ? " (out of memory or resources)" : "", step);
}

static bool load_loader(OpenClApi *api, Error *error) {
    const LibrarySymbol symbols[] = {OPENCL_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *file =
        BY_PLATFORM("libOpenCL.so.1", "/System/Library/Frameworks/OpenCL.framework/OpenCL", "OpenCL.dll");
    if (library_load(file, OPENCL_LIBRARY_FOLDERS, symbols, COUNT_OF(symbols), error))
        return true;
    error_prefix(error, "install %syour GPU's OpenCL driver",
                 BY_PLATFORM("OpenCL's loader (ocl-icd-libopencl1) and ", "", ""));
    return false;
}

static bool load_clblast(OpenClApi *api, Error *error) {
    const LibrarySymbol symbols[] = {CLBLAST_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *file = BY_PLATFORM("libclblast.so.1", "libclblast.dylib", "clblast.dll");
    if (library_load(file, OPENCL_LIBRARY_FOLDERS, symbols, COUNT_OF(symbols), error))
        return true;
    error_prefix(error, "install CLBlast (%s)",
                 BY_PLATFORM("libclblast1", "brew install clblast", "clblast.dll, beside the program"));
    return false;
}

// What a driver does not answer stays zero.
static OpenClCard describe_card(const OpenClApi *api, cl_device_id id) {
    OpenClCard card = {.id = id};
    cl_device_type type = 0;
    cl_bool is_unified = CL_FALSE;
    cl_uint units = 0;
    cl_uint megahertz = 0;
    char extensions[16384] = "";
    api->clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof card.name, card.name, NULL);
    api->clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof card.driver, card.driver, NULL);
    api->clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    api->clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, NULL);
    api->clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    api->clGetDeviceInfo(id, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof megahertz, &megahertz, NULL);
    api->clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof card.memory, &card.memory, NULL);
    api->clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof card.max_threads, &card.max_threads, NULL);
    api->clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL);
    card.is_gpu = (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU); // Simulators claim every type.
    card.is_integrated = is_unified;
    card.has_half = strstr(extensions, "cl_khr_fp16") != NULL;
    card.power = (double)units * megahertz;
    return card;
}

static int list_cards(const OpenClApi *api, OpenClCard cards[MAX_CARDS]) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    int count = 0;
    if (api->clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    for (cl_uint p = 0; p < MIN(platform_count, MAX_PLATFORMS); p++) {
        cl_device_id ids[MAX_CARDS];
        cl_uint found = 0;
        if (api->clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_CARDS, ids, &found) != CL_SUCCESS)
            continue;
        for (cl_uint i = 0; i < found && count < MAX_CARDS; i++)
            cards[count++] = describe_card(api, ids[i]);
    }
    return count;
}

// Higher is better. Any discrete GPU beats any integrated one, and that any CPU.
static double rank_of_card(const OpenClCard *card) {
    if (!card->is_gpu)
        return card->power;
    if (card->is_integrated)
        return card->power + 1e9;
    return card->power + 2e9;
}

bool opencl_choose_card(const BackendConfig *config, OpenClApi *api, OpenClCard *card, Error *error) {
    int wanted = -1;
    if (!keys_integer(config->keys, "gpu", -1, INT32_MAX, &wanted, error) || !load_loader(api, error))
        return false;
    OpenClCard cards[MAX_CARDS];
    const int count = list_cards(api, cards);
    if (!count)
        return FAIL(error, "there is no OpenCL device; install your GPU's OpenCL driver");
    if (wanted >= count)
        return FAIL(error, "there is no device gpu=%d: OpenCL has %d, counted from 0; see leeward doctor",
                    wanted, count);
    *card = cards[MAX(wanted, 0)];
    for (int i = 0; i < count && wanted < 0; i++)
        if (rank_of_card(&cards[i]) > rank_of_card(card))
            *card = cards[i];
    if (!card->is_gpu && config->is_automatic)
        return FAIL(error, "%s is not a GPU", card->name);
    return load_clblast(api, error);
}

void opencl_survey(KeyList keys, Notifier lines) {
    (void)keys;
    OpenClApi api;
    Error error;
    notify(lines, "CLBlast: %s", load_clblast(&api, &error) ? "loaded" : error.message);
    if (!load_loader(&api, &error)) {
        notify(lines, "OpenCL: %s", error.message);
        return;
    }
    OpenClCard cards[MAX_CARDS];
    const int count = list_cards(&api, cards);
    notify(lines, "OpenCL: loaded; devices: %d", count);
    for (int i = 0; i < count; i++)
        notify(lines, "OpenCL gpu=%d: %s, %s, %d MB, %s, driver %s", i, cards[i].name,
               cards[i].is_gpu ? "a GPU" : "not a GPU", (int)(cards[i].memory >> 20),
               cards[i].has_half ? "fp16" : "no fp16", cards[i].driver);
}
