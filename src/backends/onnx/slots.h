// The functions of ONNX Runtime that we call, each with its place in the table that the runtime hands out.
// The table only ever grows at its end, so the build needs none of the runtime's headers. A test compares
// this list with onnxruntime_c_api.h, which is why the file declares nothing itself.
#pragma once

// Version n of the table came with release 1.n. This is the first that has all of the functions below.
#define ORT_TABLE_VERSION 16

// X(place, result, name, parameters). An `unsigned` or an `int` stands for one of the runtime's enums.
// clang-format off
#define ORT_FUNCTIONS(X) \
    X(2, const char *, GetErrorMessage, (const OrtStatus *)) \
    X(4, OrtStatus *, CreateEnvWithCustomLogger, \
      (void (*)(void *, unsigned, const char *, const char *, const char *, const char *), void *, unsigned, \
       const char *, OrtEnv **)) \
    X(6, OrtStatus *, DisableTelemetryEvents, (const OrtEnv *)) \
    X(8, OrtStatus *, CreateSessionFromArray, \
      (const OrtEnv *, const void *, size_t, const OrtSessionOptions *, OrtSession **)) \
    X(9, OrtStatus *, Run, \
      (OrtSession *, const OrtRunOptions *, const char *const *, const OrtValue *const *, size_t, \
       const char *const *, size_t, OrtValue **)) \
    X(10, OrtStatus *, CreateSessionOptions, (OrtSessionOptions **)) \
    X(13, OrtStatus *, SetSessionExecutionMode, (OrtSessionOptions *, unsigned)) \
    X(17, OrtStatus *, DisableMemPattern, (OrtSessionOptions *)) \
    X(22, OrtStatus *, SetSessionLogSeverityLevel, (OrtSessionOptions *, int)) \
    X(23, OrtStatus *, SetSessionGraphOptimizationLevel, (OrtSessionOptions *, unsigned)) \
    X(24, OrtStatus *, SetIntraOpNumThreads, (OrtSessionOptions *, int)) \
    X(39, OrtStatus *, CreateRunOptions, (OrtRunOptions **)) \
    X(41, OrtStatus *, RunOptionsSetRunLogSeverityLevel, (OrtRunOptions *, int)) \
    X(49, OrtStatus *, CreateTensorWithDataAsOrtValue, \
      (const OrtMemoryInfo *, void *, size_t, const int64_t *, size_t, unsigned, OrtValue **)) \
    X(68, OrtStatus *, CreateMemoryInfo, (const char *, int, int, int, OrtMemoryInfo **)) \
    X(69, OrtStatus *, CreateCpuMemoryInfo, (int, int, OrtMemoryInfo **)) \
    X(75, OrtStatus *, AllocatorAlloc, (OrtAllocator *, size_t, void **)) \
    X(76, OrtStatus *, AllocatorFree, (OrtAllocator *, void *)) \
    X(93, void, ReleaseStatus, (OrtStatus *)) \
    X(94, void, ReleaseMemoryInfo, (OrtMemoryInfo *)) \
    X(95, void, ReleaseSession, (OrtSession *)) \
    X(96, void, ReleaseValue, (OrtValue *)) \
    X(97, void, ReleaseRunOptions, (OrtRunOptions *)) \
    X(100, void, ReleaseSessionOptions, (OrtSessionOptions *)) \
    X(124, OrtStatus *, AddFreeDimensionOverrideByName, (OrtSessionOptions *, const char *, int64_t)) \
    X(125, OrtStatus *, GetAvailableProviders, (char ***, int *)) \
    X(126, OrtStatus *, ReleaseAvailableProviders, (char **, int)) \
    X(131, OrtStatus *, CreateAllocator, (const OrtSession *, const OrtMemoryInfo *, OrtAllocator **)) \
    X(132, void, ReleaseAllocator, (OrtAllocator *)) \
    X(153, OrtStatus *, SessionOptionsAppendExecutionProvider_ROCM, \
      (OrtSessionOptions *, const OrtROCMProviderOptions *)) \
    X(170, OrtStatus *, SessionOptionsAppendExecutionProvider_TensorRT_V2, \
      (OrtSessionOptions *, const OrtTensorRTProviderOptionsV2 *)) \
    X(171, OrtStatus *, CreateTensorRTProviderOptions, (OrtTensorRTProviderOptionsV2 **)) \
    X(172, OrtStatus *, UpdateTensorRTProviderOptions, \
      (OrtTensorRTProviderOptionsV2 *, const char *const *, const char *const *, size_t)) \
    X(174, void, ReleaseTensorRTProviderOptions, (OrtTensorRTProviderOptionsV2 *)) \
    X(204, OrtStatus *, SessionOptionsAppendExecutionProvider_CUDA_V2, \
      (OrtSessionOptions *, const OrtCUDAProviderOptionsV2 *)) \
    X(205, OrtStatus *, CreateCUDAProviderOptions, (OrtCUDAProviderOptionsV2 **)) \
    X(206, OrtStatus *, UpdateCUDAProviderOptions, \
      (OrtCUDAProviderOptionsV2 *, const char *const *, const char *const *, size_t)) \
    X(208, void, ReleaseCUDAProviderOptions, (OrtCUDAProviderOptionsV2 *)) \
    X(216, OrtStatus *, SessionOptionsAppendExecutionProvider, \
      (OrtSessionOptions *, const char *, const char *const *, const char *const *, size_t)) \
    X(255, OrtStatus *, CreateROCMProviderOptions, (OrtROCMProviderOptions **)) \
    X(256, OrtStatus *, UpdateROCMProviderOptions, \
      (OrtROCMProviderOptions *, const char *const *, const char *const *, size_t)) \
    X(258, void, ReleaseROCMProviderOptions, (OrtROCMProviderOptions *))

// X(our name, value, the header's name)
#define ORT_CONSTANTS(X) \
    X(ORT_LOG_VERBOSE, 0, ORT_LOGGING_LEVEL_VERBOSE) \
    X(ORT_LOG_WARNING, 2, ORT_LOGGING_LEVEL_WARNING) \
    X(ORT_LOG_ERROR, 3, ORT_LOGGING_LEVEL_ERROR) \
    X(ORT_OPTIMIZE_EXTENDED, 2, ORT_ENABLE_EXTENDED) \
    X(ORT_OPTIMIZE_ALL, 99, ORT_ENABLE_ALL) \
    X(ORT_RUN_SEQUENTIALLY, 0, ORT_SEQUENTIAL) \
    X(ORT_DEVICE_ALLOCATOR, 0, OrtDeviceAllocator) \
    X(ORT_MEMORY_DEFAULT, 0, OrtMemTypeDefault) \
    X(ORT_MEMORY_CPU_OUTPUT, -1, OrtMemTypeCPUOutput)
// clang-format on
