#pragma once

#include <span>
#include <string_view>

namespace slanglens::ide {

struct AttributeHelp {
    std::string_view name;
    /// With its parentheses; empty if it takes none.
    std::string_view parameters;
    std::string_view summary;
};

/// The attributes that matter to kernels. The checker accepts many more.
std::span<const AttributeHelp> attributeHelp();

/// Whether an attribute's name starts after this text of its line.
bool startsAttribute(std::string_view before);

} // namespace slanglens::ide
