#pragma once

#include <ankerl/unordered_dense.h>

namespace slanglens {

/// Hash tables that iterate in insertion order. An insertion invalidates references into them.
template <class Key, class Value, class Hash = ankerl::unordered_dense::hash<Key>>
using Map = ankerl::unordered_dense::map<Key, Value, Hash>;

template <class Key, class Hash = ankerl::unordered_dense::hash<Key>>
using Set = ankerl::unordered_dense::set<Key, Hash>;

} // namespace slanglens
