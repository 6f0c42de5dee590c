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
constexpr std::string_view prefixes[] = {
    "static", "const", "out", "inout", "no_diff", "extern",           "groupshared", "each",         "expand",
    "try",    "-",     "!",   "&",     "*",       "[Differentiable]", "[mutating]",  "[CUDAKernel]", "[ForceUnroll]"};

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

/// The word, with the members, arguments and indices that follow it in the text.
std::string_view phraseFrom(std::string_view word, std::string_view text) {
    const std::string_view rest = text.substr(word.data() - text.data());
    int depth = 0;
    return {rest.begin(), std::ranges::find_if(rest, [&](unsigned char byte) {
                depth += (byte == '(' || byte == '[') - (byte == ')' || byte == ']');
                return depth < 0 || (depth == 0 && !isInWord(byte) && byte != '.' && byte != ')' && byte != ']');
            })};
}

/// The text with one part dropped, or replaced by a part of the donor. Empty if either has no word.
std::string mutated(std::string_view text, std::string_view donor, std::mt19937& random) {
    const auto any = [&](const auto& pieces) { return pieces[random() % std::size(pieces)]; };
    const auto lineOf = [&](std::string_view whole) {
        return any(runsOf(whole, [](unsigned char byte) { return byte != '\n'; }));
    };
    const auto replaced = [&](std::string_view old, std::string_view replacement) {
        return std::string(text).replace(old.data() - text.data(), old.size(), replacement);
    };
    const Pieces words = runsOf(text, isInWord);
    const Pieces donorWords = runsOf(donor, isInWord);
    if (words.empty() || donorWords.empty())
        return {};
    const std::string_view word = any(words);
    switch (random() % 9) {
    case 0: return replaced(lineOf(text), "");
    case 1: return replaced(lineOf(text).substr(0, 0), std::string(lineOf(donor)) + '\n');
    case 2:
    case 3: return replaced(word, any(donorWords));
    case 4:
    case 5: return replaced(phraseFrom(word, text), phraseFrom(any(donorWords), donor));
    case 6: return replaced(word.substr(0, 0), std::string(any(prefixes)) + ' ');
    default: return replaced(word, std::ranges::count(types, word) ? any(types) : any(numbers));
    }
}

std::string_view textOf(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

/// 0 if it does not fit.
size_t store(const std::string& text, uint8_t* data, size_t capacity) {
    return text.size() > capacity ? 0 : std::ranges::copy(text, data).out - data;
}

} // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
    std::mt19937 random(seed);
    const std::string_view text = textOf(data, size);
    const size_t stored = random() % 8 ? store(mutated(text, text, random), data, capacity) : 0;
    return stored ? stored : LLVMFuzzerMutate(data, size, capacity);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor, size_t donorSize,
                                            uint8_t* out, size_t capacity, unsigned seed) {
    std::mt19937 random(seed);
    return store(mutated(textOf(data, size), textOf(donor, donorSize), random), out, capacity);
}
