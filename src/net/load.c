#include "net/load.h"

#include "net/lower.h"
#include "net/weights_file.h"

Net *net_load_unnamed(const char *path, HeadChoice heads, Error *error) {
    uint64_t hash = 0;
    Pb__Net *file = weights_file_read(path, &hash, error);
    Net *net = file ? net_lower(file, hash, heads, error) : NULL;
    pb__net__free_unpacked(file, NULL);
    return net;
}

Net *net_load(const char *path, HeadChoice heads, Error *error) {
    Net *net = net_load_unnamed(path, heads, error);
    if (!net)
        error_prefix(error, "cannot load the net %s", path);
    return net;
}
