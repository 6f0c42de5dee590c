#pragma once

#include "base/map.h"

#include <string>
#include <string_view>

namespace slanglens::cuda {

/// The symbol of an entry: its own name, or that with an underscore after it if C++ or CUDA has taken the name.
std::string kernelSymbol(std::string_view entryName);

/// As a C++ string literal.
std::string stringLiteral(std::string_view text);

/// Turns Slang's names into distinct C++ identifiers. Each has a suffix, so none is a keyword or one of CUDA's names.
class Names {
public:
    /// This scope avoids the names of `outer`, which from now on avoids those given here.
    explicit Names(Names* outer = nullptr) : outer_(outer) {}

    void reserve(std::string identifier) { taken_.insert(std::move(identifier)); }
    std::string fresh(std::string_view name);

private:
    bool isTaken(const std::string& identifier) const;

    Names* outer_;
    Set<std::string> taken_;
    Set<std::string> takenInside_;
    Map<std::string, uint32_t> lastNumbers_;
};

} // namespace slanglens::cuda
