#include "cuda/writer.h"

#include "base/text.h"
#include "cuda/names.h"

#include <algorithm>

namespace slanglens::cuda {
namespace {

constexpr size_t lineWidth = 120;
constexpr uint32_t deepestIndent = 20;

} // namespace

void Writer::moveTo(SourceLine line) {
    if (line.file)
        wanted_ = line;
}

void Writer::statement(std::string_view text) {
    if (mayJoin_ && current_ == wanted_ && text_.size() - lineStart_ + text.size() < lineWidth) {
        text_ += ' ';
    } else {
        locate();
        startLine();
    }
    text_ += text;
    current_.number += static_cast<uint32_t>(std::ranges::count(text, '\n'));
    mayJoin_ = true;
}

void Writer::open(std::string_view head) {
    if (!head.empty())
        locate();
    startLine();
    append(text_, head, head.empty() ? "{" : " {");
    ++depth_;
}

void Writer::close(std::string_view tail) {
    --depth_;
    startLine();
    append(text_, '}', tail);
}

void Writer::otherwise() {
    close(" else {");
    ++depth_;
}

void Writer::pragma(std::string_view text) {
    locate();
    startLine();
    append(text_, "#pragma ", text);
}

std::string Writer::take() { return std::move(text_) + '\n'; }

void Writer::startLine() {
    text_ += '\n';
    lineStart_ = text_.size();
    text_.append(size_t{4} * std::min(depth_, deepestIndent), ' ');
    ++current_.number;
    mayJoin_ = false;
}

void Writer::locate() {
    if (!wanted_.file || wanted_ == SourceLine{current_.file, current_.number + 1})
        return;
    append(text_, "\n#line ", wanted_.number);
    if (wanted_.file != current_.file)
        append(text_, ' ', stringLiteral(wanted_.file->path()));
    current_ = {wanted_.file, wanted_.number - 1};
}

} // namespace slanglens::cuda
