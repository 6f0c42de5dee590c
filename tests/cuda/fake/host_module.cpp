#include "host_module.h"

#include "threads.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include <dlfcn.h>
#include <link.h>

namespace fake {
namespace {

/// What C++ leaves undefined traps, and so does a misaligned access, as on a GPU.
constexpr const char* compilerOptions =
    " -std=c++20 -shared -fPIC -pipe -w -fno-strict-aliasing -ffp-contract=off -fno-gnu-unique -Wl,-Bsymbolic"
    " -fsanitize=alignment,shift,signed-integer-overflow,integer-divide-by-zero,float-cast-overflow,return"
    " -fsanitize-undefined-trap-on-error";

std::string shellWord(const std::string& text) {
    std::string out = "'";
    for (const char character : text)
        out += character == '\'' ? "'\\''" : std::string(1, character);
    return out + "'";
}

/// A Binder for each kernel.
std::string binders(const std::string& source) {
    const std::string start = "\nextern \"C\" __global__ void ";
    std::string out;
    for (size_t at = source.find(start); at != std::string::npos; at = source.find(start, at)) {
        at += start.size();
        if (source.compare(at, 17, "__launch_bounds__") == 0)
            at = source.find(' ', at) + 1;
        const std::string name = source.substr(at, source.find('(', at) - at);
        out += "extern \"C\" fake::Launcher sl_bind_" + name + "(void** sl_arguments) { return fake::bind(" + name +
               ", sl_arguments); }\n";
    }
    return out;
}

void* compileAndLoad(const std::string& source) {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&binders), &self);
    std::string folder = std::filesystem::temp_directory_path() / "fake-cuda-XXXXXX";
    if (!mkdtemp(folder.data()))
        return nullptr;
    const std::string output = folder + "/kernels.so";
    // A test may stand in for a full disk by a limit on the size of files.
    const std::string command = "ulimit -S -f $(ulimit -H -f); " + shellWord(HOST_COMPILER) + compilerOptions + " -I" +
                                shellWord(FAKE_FOLDER) + " -include builtins.h -x c++ - -x none " +
                                shellWord(std::filesystem::absolute(self.dli_fname)) + " -o " + shellWord(output);
    std::FILE* compiler = popen(command.c_str(), "w");
    std::fputs((source + binders(source)).c_str(), compiler);
    void* library = pclose(compiler) == 0 ? dlopen(output.c_str(), RTLD_NOW) : nullptr;
    std::filesystem::remove_all(folder);
    return library;
}

} // namespace

HostModule::HostModule(const char* image) : hasSource_(std::strncmp(image, ELFMAG, SELFMAG) != 0) {
    if (!hasSource_) {
        Elf64_Ehdr header;
        std::memcpy(&header, image, sizeof header);
        realImage_.assign(image, header.e_shoff);
        return;
    }
    const std::string source(image, std::strchr(image, '\f'));
    char* lineEnd = nullptr;
    const size_t size = std::strtoull(image + source.size() + 1, &lineEnd, 10);
    realImage_.assign(lineEnd + 1, size);
    library_ = compileAndLoad(source);
}

HostModule::~HostModule() {
    if (library_)
        dlclose(library_);
}

bool HostModule::runsOn(const std::string& architecture) const {
    return !isCubin() || realImage_.find(architecture + ' ') != std::string::npos;
}

bool HostModule::hasSymbol(const std::string& name) const {
    return realImage_.find(isCubin() ? '\0' + name + '\0' : ' ' + name) != std::string::npos;
}

void* HostModule::binder(const std::string& name) const {
    constexpr Binder idle = [](void**) -> Launcher { return [] {}; };
    if (!hasSource_)
        return hasSymbol(name) ? reinterpret_cast<void*>(idle) : nullptr;
    return hasSymbol(name) ? dlsym(library_, ("sl_bind_" + name).c_str()) : nullptr;
}

std::span<char> HostModule::global(const std::string& name) const {
    void* address = hasSymbol(name) ? dlsym(library_, name.c_str()) : nullptr;
    Dl_info found{};
    void* symbol = nullptr;
    if (!address || dladdr1(address, &found, &symbol, RTLD_DL_SYMENT) == 0)
        return {};
    return {static_cast<char*>(address), static_cast<ElfW(Sym)*>(symbol)->st_size};
}

} // namespace fake
