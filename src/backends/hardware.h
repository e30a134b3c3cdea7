// Which GPUs the machine has, whether or not the software that runs them is installed.
#pragma once

#include "base/common.h"

typedef enum { VENDOR_NVIDIA = 1, VENDOR_AMD = 2, VENDOR_OTHER = 4, ANY_VENDOR = 7 } GpuVendor;

// A set of GpuVendor. It is empty without a GPU, and on a Mac, whose GPU is for Core ML. It starts no driver.
// The variable LEEWARD_PCI_DEVICES names a folder to read in place of /sys/bus/pci/devices.
unsigned gpu_vendors(void);

#define NVIDIA_DRIVER_LIBRARY BY_SYSTEM("libcuda.so.1", "nvcuda.dll")
