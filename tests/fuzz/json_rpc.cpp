// What an editor writes to the server, from bytes to the queue of messages.

#include "fuzz.h"
#include "lsp/inbox.h"

namespace slanglens::fuzz {
namespace {

lsp::Pace paceOf(const lsp::Message& message) {
    if (!message.isRequest())
        return lsp::Pace::InOrder;
    return message.method.ends_with("hover") ? lsp::Pace::Quick : lsp::Pace::Slow;
}

std::vector<std::string> methodsRead(std::string_view bytes, size_t chunkSize) {
    std::vector<std::string> methods;
    lsp::Inbox inbox(paceOf);
    std::string input;
    for (size_t at = 0; at < bytes.size(); at += chunkSize) {
        std::vector<lsp::Message> messages = lsp::takeMessages(input.append(bytes.substr(at, chunkSize)));
        for (const lsp::Message& message : messages)
            methods.push_back(message.method);
        inbox.post(std::move(messages));
    }
    while (inbox.holds([](const lsp::Message&) { return true; }))
        inbox.take();
    return methods;
}

} // namespace

void tryInput(std::string_view bytes) {
    require(methodsRead(bytes, bytes.size()) == methodsRead(bytes, 7 + bytes.size() % 64),
            "the messages do not depend on how the bytes arrive");
}

} // namespace slanglens::fuzz
