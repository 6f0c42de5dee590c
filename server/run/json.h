#pragma once

#include <nlohmann/json.hpp>

namespace slanglens {

using Json = nlohmann::json;

/// A JSON array of what `convert` makes of each element.
template <class Range, class Convert>
Json arrayOf(const Range& range, Convert convert) {
    Json array = Json::array();
    for (const auto& element : range)
        array.push_back(convert(element));
    return array;
}

} // namespace slanglens
