#include "backends/hardware.h"

#include <stdio.h>
#include <stdlib.h>

#include "os/files.h"

enum { PCI_CLASS_DISPLAY = 0x03, PCI_NVIDIA = 0x10de, PCI_AMD = 0x1002, PCI_INTEL = 0x8086 };

// Returns 0 if the file cannot be read.
static unsigned long read_hexadecimal(const char *folder, const char *name) {
    char path[PATH_SIZE];
    char line[32];
    FILE *file = path_join(path, folder, name) ? fopen(path, "r") : NULL;
    if (!file)
        return 0;
    const bool has_line = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    return has_line ? strtoul(line, NULL, 16) : 0;
}

// Servers and virtual machines have display adapters of other makers, which cannot compute.
static void add_pci_device(const char *folder, void *context) {
    unsigned *vendors = context;
    if (read_hexadecimal(folder, "class") >> 16 != PCI_CLASS_DISPLAY)
        return;
    const unsigned long maker = read_hexadecimal(folder, "vendor");
    if (maker == PCI_NVIDIA)
        *vendors |= VENDOR_NVIDIA;
    else if (maker == PCI_AMD)
        *vendors |= VENDOR_AMD;
    else if (maker == PCI_INTEL)
        *vendors |= VENDOR_OTHER;
}

static bool has_library(const char *name) {
    return system_open_library(name, &(Error){0}) != NULL;
}

// Windows and WSL show no PCI devices as files. There, a library that only a card's driver installs tells.
unsigned gpu_vendors(void) {
    const char *folder = getenv("LEEWARD_PCI_DEVICES");
    unsigned vendors = 0;
    folder_list(folder ? folder : "/sys/bus/pci/devices", add_pci_device, &vendors);
    if (has_library(NVIDIA_DRIVER_LIBRARY))
        vendors |= VENDOR_NVIDIA;
#ifdef _WIN32
    if (has_library("OpenCL.dll"))
        vendors |= VENDOR_OTHER;
#endif
    return vendors;
}
