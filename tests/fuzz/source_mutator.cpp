// Changed bytes seldom get past the parser. These changes keep to words and lines, so they reach the later layers.

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace {

using Pieces = std::vector<std::string_view>;

constexpr std::string_view types[] = {"bool", "int",    "uint",  "int8_t", "uint64_t", "half",     "float", "double",
                                      "int2", "float3", "bool4", "void",   "float2x2", "float[2]", "let",   "This"};
constexpr std::string_view numbers[] = {"0",   "1",    "-1",         "2",           "5",  "32",   "64",
                                        "0.5", "1e39", "2147483647", "0xffffffffu", "{}", "true", "(1ll << 63)"};

bool isInWord(unsigned char byte) { return std::isalnum(byte) || byte == '_'; }

/// The longest runs of bytes that belong.
Pieces runsOf(std::string_view text, bool (*belongs)(unsigned char)) {
    Pieces runs;
    for (auto start = text.begin(); (start = std::find_if(start, text.end(), belongs)) != text.end();) {
        const auto end = std::find_if_not(start, text.end(), belongs);
        runs.emplace_back(start, end);
        start = end;
    }
    return runs;
}

/// Empty if the text has no word to change.
std::string mutated(std::string_view text, std::mt19937& random) {
    const Pieces words = runsOf(text, isInWord);
    const Pieces lines = runsOf(text, [](unsigned char byte) { return byte != '\n'; });
    if (words.empty())
        return {};
    const auto any = [&](const auto& pieces) { return pieces[random() % std::size(pieces)]; };
    const auto replaced = [&](std::string_view old, std::string_view replacement) {
        return std::string(text).replace(old.data() - text.data(), old.size(), replacement);
    };
    const std::string_view word = any(words);
    const std::string_view line = any(lines);
    switch (random() % 6) {
    case 0: return replaced(line, "");
    case 1: return replaced(line.substr(0, 0), std::string(any(lines)) + '\n');
    case 2:
    case 3: return replaced(word, any(words));
    default: return replaced(word, std::ranges::count(types, word) ? any(types) : any(numbers));
    }
}

} // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
    std::mt19937 random(seed);
    const std::string text = random() % 4 ? mutated({reinterpret_cast<const char*>(data), size}, random) : "";
    if (text.empty() || text.size() > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    std::ranges::copy(text, data);
    return text.size();
}
