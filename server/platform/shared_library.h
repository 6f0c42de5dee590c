#pragma once

#include <filesystem>
#include <string>

namespace slanglens::platform {

/// A library that stays loaded to the end of the process.
class SharedLibrary {
public:
    /// A name with no folder is searched for as the system does.
    explicit SharedLibrary(const std::string& nameOrPath);

    /// Why it did not load, or the first function that it lacks; empty if all is well.
    const std::string& problem() const { return problem_; }

    template <class Function>
    void bind(Function*& function, const char* name) {
        function = reinterpret_cast<Function*>(find(name));
    }

    /// The real path of the file that has this function.
    std::filesystem::path pathOf(const char* function);

private:
    void* find(const char* name);

    void* handle_;
    std::string problem_;
};

} // namespace slanglens::platform
