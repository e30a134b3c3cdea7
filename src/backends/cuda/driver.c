#include "backends/cuda/driver.h"

bool driver_check(const Driver *driver, CUresult result, const char *step, Error *error) {
    if (result == CUDA_SUCCESS)
        return true;
    const char *meaning = NULL;
    driver->cuGetErrorString(result, &meaning);
    return FAIL(error, "CUDA error %d (%s) in %s", (int)result, meaning ? meaning : "unknown", step);
}

bool driver_load(Driver *driver, Error *error) {
    Driver *api = driver;
    const LibrarySymbol symbols[] = {{"cuEventElapsedTime", &api->cuEventElapsedTime},
                                     DRIVER_FUNCTIONS(LIBRARY_SYMBOL)};
    if (!library_load(BY_SYSTEM("libcuda.so.1", "nvcuda.dll"), "", symbols, COUNT_OF(symbols), error)) {
        error_prefix(error, "no NVIDIA driver; if there is an NVIDIA card, install or update it");
        return false;
    }
    const CUresult result = api->cuInit(0);
    if (result == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)
        return FAIL(error,
                    "the NVIDIA driver's library and kernel module differ, as after an update; reboot");
    if (result == CUDA_ERROR_STUB_LIBRARY)
        return FAIL(error, "libcuda.so.1 is the toolkit's stub; install the NVIDIA driver, and take stubs/ "
                           "off the library path");
    driver->card_count = 0;
    if (result != CUDA_ERROR_NO_DEVICE &&
        !(driver_check(driver, result, "starting the driver", error) &&
          driver_check(driver, api->cuDriverGetVersion(&driver->version), "starting the driver", error) &&
          driver_check(driver, api->cuDeviceGetCount(&driver->card_count), "counting the cards", error)))
        return false;
    return driver->card_count > 0 ||
           FAIL(error, "the NVIDIA driver finds no card; check nvidia-smi and CUDA_VISIBLE_DEVICES");
}

bool driver_card(const Driver *driver, int index, CudaCard *card, Error *error) {
    if (index >= driver->card_count)
        return FAIL(error, "there is no device gpu=%d: CUDA has %d, counted from 0; see leeward doctor",
                    index, driver->card_count);
    int major = 0;
    int minor = 0;
    CUresult result = driver->cuDeviceGet(&card->id, index);
    if (result == CUDA_SUCCESS)
        result = driver->cuDeviceGetName(card->name, sizeof card->name, card->id);
    if (result == CUDA_SUCCESS)
        result = driver->cuDeviceTotalMem(&card->memory, card->id);
    if (result == CUDA_SUCCESS)
        result = driver->cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, card->id);
    if (result == CUDA_SUCCESS)
        result = driver->cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, card->id);
    if (result == CUDA_SUCCESS)
        result = driver->cuDeviceGetAttribute(&card->multiprocessors,
                                              CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, card->id);
    card->capability = 10 * major + minor;
    return driver_check(driver, result, "describing the card", error);
}

void driver_survey(Notifier lines) {
    Driver driver;
    Error error;
    if (!driver_load(&driver, &error)) {
        notify(lines, "NVIDIA driver: %s", error.message);
        return;
    }
    notify(lines, "NVIDIA driver: runs up to CUDA %d.%d", driver.version / 1000, driver.version % 1000 / 10);
    for (int i = 0; i < driver.card_count; i++) {
        CudaCard card;
        if (driver_card(&driver, i, &card, &error))
            notify(lines, "CUDA gpu=%d: %s, sm_%d, %d multiprocessors, %zu MB", i, card.name, card.capability,
                   card.multiprocessors, card.memory >> 20);
        else
            notify(lines, "CUDA gpu=%d: %s", i, error.message);
    }
}
