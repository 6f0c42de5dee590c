#include "base/text.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace slanglens {
namespace {

bool sameLetter(char a, char b) {
    return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// Edits between two words, ignoring case. Swapping neighbours counts as one.
size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<size_t> older(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
    std::iota(row.begin(), row.end(), size_t{0});
    for (size_t i = 1; i <= a.size(); ++i) {
        older.swap(previous);
        previous.swap(row);
        row[0] = i;
        for (size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + !sameLetter(a[i - 1], b[j - 1])});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row.back();
}

} // namespace

std::string counted(size_t count, std::string_view singular, std::string_view plural) {
    if (count == 1)
        return concat("1 ", singular);
    return plural.empty() ? concat(count, ' ', singular, 's') : concat(count, ' ', plural);
}

NearestWord::NearestWord(std::string_view word)
    : word_(word), bestDistance_(std::min<size_t>(word.size() / 3, 3) + 1) {}

void NearestWord::consider(std::string_view candidate) {
    const size_t lengthGap = std::max(candidate.size(), word_.size()) - std::min(candidate.size(), word_.size());
    if (lengthGap > bestDistance_ || candidate == word_)
        return;
    const size_t distance = editDistance(word_, candidate);
    // Ties go by spelling, so the answer does not depend on the order of the candidates.
    if (distance < bestDistance_ || (distance == bestDistance_ && candidate < best_)) {
        bestDistance_ = distance;
        best_ = candidate;
    }
}

std::string NearestWord::hint() const {
    return best_.empty() ? std::string() : concat("; did you mean '", best_, "'?");
}

} // namespace slanglens
