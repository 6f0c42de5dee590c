#include "platform/shared_library.h"

#include <dlfcn.h>

namespace slanglens::platform {

SharedLibrary::SharedLibrary(const std::string& nameOrPath) : handle_(dlopen(nameOrPath.c_str(), RTLD_LAZY)) {
    if (!handle_)
        problem_ = dlerror();
}

void* SharedLibrary::find(const char* name) {
    void* address = handle_ ? dlsym(handle_, name) : nullptr;
    if (!address && problem_.empty())
        problem_ = dlerror();
    return address;
}

std::filesystem::path SharedLibrary::pathOf(const char* function) {
    Dl_info found{};
    std::error_code ignored;
    return dladdr(find(function), &found) != 0 ? std::filesystem::canonical(found.dli_fname, ignored) : "";
}

} // namespace slanglens::platform
