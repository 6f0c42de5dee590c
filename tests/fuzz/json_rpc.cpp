// What an editor writes to the server, from bytes to the queue of messages.

#include "fuzz.h"
#include "lsp/transport.h"

namespace slanglens::fuzz {
namespace {

std::vector<std::string> methodsRead(std::string_view bytes, size_t chunkSize) {
    std::vector<std::string> methods;
    lsp::Inbox inbox;
    std::string input;
    for (size_t at = 0; at < bytes.size(); at += chunkSize) {
        std::vector<lsp::Message> messages = lsp::takeMessages(input.append(bytes.substr(at, chunkSize)));
        for (const lsp::Message& message : messages)
            methods.push_back(message.method);
        inbox.post(std::move(messages));
    }
    while (!inbox.empty())
        inbox.take([](const lsp::Message& message) { return message.method.ends_with("hover"); });
    return methods;
}

} // namespace

void tryInput(std::string_view bytes) {
    require(methodsRead(bytes, bytes.size()) == methodsRead(bytes, 7 + bytes.size() % 64),
            "the messages do not depend on how the bytes arrive");
}

} // namespace slanglens::fuzz
