#pragma once

#include "sema/decl.h"

#include <optional>
#include <unordered_map>

namespace slanglens::sema {

/// The declarations of a body that are in scope, outermost first. A namespace among them stands for a `using`.
class LocalStack {
public:
    size_t size() const { return entries_.size(); }
    Decl* operator[](size_t position) const { return entries_[position].decl; }

    void push(Decl* local) {
        std::optional<size_t>& latest = latest_[keyOf(local)];
        entries_.push_back({local, latest});
        latest = entries_.size() - 1;
    }

    void truncate(size_t kept) {
        for (; entries_.size() > kept; entries_.pop_back())
            latest_[keyOf(entries_.back().decl)] = entries_.back().shadowed;
    }

    /// The last position before `end` of a declaration with this name.
    std::optional<size_t> find(Name name, size_t end) const { return findKey(name.id(), end); }
    /// The same, or of a namespace if that is nearer.
    std::optional<size_t> nearest(Name name, size_t end) const {
        return std::max(find(name, end), findKey(namespaceKey, end));
    }

private:
    struct Entry {
        Decl* decl;
        std::optional<size_t> shadowed;
    };

    static constexpr uint32_t namespaceKey = UINT32_MAX;
    static uint32_t keyOf(const Decl* local) {
        return local->kind == DeclKind::Namespace ? namespaceKey : local->name.id();
    }

    std::optional<size_t> findKey(uint32_t key, size_t end) const {
        const auto latest = latest_.find(key);
        std::optional<size_t> position = latest == latest_.end() ? std::nullopt : latest->second;
        while (position >= end)
            position = entries_[*position].shadowed;
        return position;
    }

    std::vector<Entry> entries_;
    // It takes no memory while it is empty, as it is for all but a body.
    std::unordered_map<uint32_t, std::optional<size_t>> latest_;
};

} // namespace slanglens::sema
