// A .npy, .npz or .safetensors file. The readers tell them apart by content.

#include "fuzz.h"
#include "run/failure.h"
#include "run/tensor_files.h"

#include <sys/mman.h>
#include <unistd.h>

namespace slanglens::fuzz {
namespace {

std::string pathOfFileWith(std::string_view bytes) {
    static const int descriptor = memfd_create("tensor", 0);
    const auto size = static_cast<ssize_t>(bytes.size());
    require(ftruncate(descriptor, size) == 0 && pwrite(descriptor, bytes.data(), bytes.size(), 0) == size,
            "the input can be written");
    return concat("/proc/self/fd/", descriptor);
}

void read(const std::string& path, const std::string& name) {
    try {
        run::readTensor(path, name, {}, false);
        const run::Array array = run::readTensor(path, name, {});
        run::contiguousCopy(array, array.scalar);
    } catch (const run::Failure& failure) {
        requireWellFormed(failure.diagnostics);
    }
}

} // namespace

void tryInput(std::string_view bytes) {
    const std::string path = pathOfFileWith(bytes);
    read(path, "a");
    try {
        for (const std::string& name : run::tensorNames(path, {}))
            read(path, name);
    } catch (const run::Failure& failure) {
        requireWellFormed(failure.diagnostics);
    }
}

} // namespace slanglens::fuzz
