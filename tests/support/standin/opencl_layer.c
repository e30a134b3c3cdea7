// An OpenCL layer (OPENCL_LAYERS) that dresses the machine's device up as a GPU, and gives CLBlast the
// parameters that its database has for Intel's UHD 620.
//
//   LAYER_GPU=1   The device says that it is an integrated GPU with 64 GB and fp16.
//   LAYER_UHD=1   CLBlast gets those parameters.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <clblast_c.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static struct _cl_icd_dispatch ours, next;

static cl_int describe(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *written) {
    static const char HALF[] = " cl_khr_fp16";
    const cl_int status = next.clGetDeviceInfo(device, name, size, value, written);
    if (status != CL_SUCCESS || !value || !getenv("LAYER_GPU"))
        return status;
    if (name == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE)
        *(cl_ulong *)value = 64ULL << 30;
    if (name == CL_DEVICE_EXTENSIONS && strlen(value) + sizeof HALF <= size)
        memcpy((char *)value + strlen(value), HALF, sizeof HALF);
    return status;
}

static void give_parameters(cl_device_id device) {
    const char *names[] = {"GEMMK", "KREG", "KWG", "KWI", "MDIMA", "MDIMC", "MWG", "NDIMB",
                           "NDIMC", "NWG",  "SA",  "SB",  "STRM",  "STRN",  "VWM", "VWN"};
    const size_t values[] = {1, 4, 1, 1, 16, 16, 64, 8, 8, 64, 0, 0, 0, 0, 4, 4};
    const char *threshold = "XGEMM_MIN_INDIRECT_SIZE";
    __typeof__(CLBlastOverrideParameters) *override = NULL;
    void *address = dlsym(dlopen("libclblast.so.1", RTLD_NOW), "CLBlastOverrideParameters");
    memcpy(&override, &address, sizeof address);
    if (!override || override(device, "Xgemm", CLBlastPrecisionSingle, 16, names, values) != CLBlastSuccess ||
        override(device, "GemmRoutine", CLBlastPrecisionSingle, 1, &threshold, &(size_t){448}) !=
            CLBlastSuccess)
        abort();
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status) {
    if (getenv("LAYER_UHD"))
        give_parameters(device);
    return next.clCreateCommandQueue(context, device, properties, status);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                   const cl_icd_dispatch **layer_dispatch_ret) {
    const size_t size = num_entries * sizeof(void *);
    memcpy(&next, target_dispatch, size < sizeof next ? size : sizeof next);
    ours.clGetDeviceInfo = describe;
    ours.clCreateCommandQueue = create_queue;
    *num_entries_ret = sizeof ours / sizeof(void *);
    *layer_dispatch_ret = &ours;
    return CL_SUCCESS;
}
