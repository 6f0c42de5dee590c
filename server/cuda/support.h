#pragma once

// The few definitions that generated code rests on. A program gets only those it uses.

#include <cstdint>
#include <string>

namespace slanglens::cuda {

/// Each comes after those it needs.
enum class Support : uint8_t {
    Half,
    BFloat16,
    InlineCuda,
    Views,
    Array,
    Empty,
    Bits,
    Divide,
    Remainder,
    Lane,
    Guard,
    Update,
    WarpSum,
    Fault,
    Stop,
    Print,
};

class SupportSet {
public:
    void add(Support support);
    /// A user's prelude goes between these two.
    std::string includes() const { return text(Support::Half, Support::InlineCuda); }
    std::string definitions() const { return text(Support::Views, Support::Print); }

private:
    std::string text(Support first, Support last) const;

    uint32_t members_ = 0;
};

/// What `sl_faults` holds for each site: the count, and the first thread to get there.
struct FaultRecord {
    int64_t count;
    int64_t block[3];
    int64_t thread[3];
    int64_t operands[3];
};
constexpr const char* faultSymbol = "sl_faults";
/// An `unsigned`: the site at which some thread stopped, plus one.
constexpr const char* stopSymbol = "sl_stopped";

/// `sl_printed` is 64-bit words. The first counts those asked for. Each record is its site plus one, then its values.
constexpr const char* printSymbol = "sl_printed";
constexpr uint32_t printCapacity = 1 << 20;

} // namespace slanglens::cuda
