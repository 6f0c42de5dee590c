#pragma once

#include "ide/session.h"

namespace slanglens::ide {

struct Signature {
    std::string label;
    /// Where each parameter begins and ends in the label.
    std::vector<std::pair<size_t, size_t>> parameters;
    std::string documentation;
};

struct SignatureHelp {
    std::vector<Signature> signatures;
    size_t activeSignature = 0;
    size_t activeParameter = 0;
};

/// The overloads of the innermost call whose arguments hold the offset. The call need not be finished.
SignatureHelp signatureHelp(Session& session, const std::string& path, uint32_t offset);

} // namespace slanglens::ide
