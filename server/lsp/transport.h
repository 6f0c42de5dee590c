#pragma once

// JSON-RPC: from bytes to messages, and from messages to standard output.

#include "run/json.h"

#include <functional>
#include <string_view>
#include <vector>

namespace slanglens::lsp {

/// The value at the end of a path of keys, or null if any step is missing.
const Json& lookup(const Json& json, std::initializer_list<const char*> keys);

struct Message {
    /// Empty for a response, and for text that is no message.
    std::string method;
    /// Null for a notification.
    Json id;
    /// The parameters, or a response's result.
    Json body;
    /// Work that another thread hands to the server's; the other fields are then unused.
    std::function<void()> task;
    /// A $/cancelRequest overtook it in the queue.
    bool isCancelled = false;

    bool isRequest() const { return !method.empty() && !id.is_null(); }
};

/// Removes the whole messages from the front of `input`.
std::vector<Message> takeMessages(std::string& input);

enum class ErrorCode : int32_t {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    InternalError = -32603,
    ServerNotInitialized = -32002,
    RequestCancelled = -32800,
    ContentModified = -32801,
    RequestFailed = -32803,
};

void sendNotification(std::string_view method, Json params);
void sendRequest(const Json& id, std::string_view method, Json params);
void sendResult(const Json& id, const Json& result);
/// The result is JSON already.
void sendResultText(const Json& id, std::string_view result);
void sendError(const Json& id, ErrorCode code, std::string_view message);

/// Bytes that are no UTF-8 are replaced: a file on disk may hold them, and messages quote files.
std::string textOf(const Json& json);

/// A long array, turned into text a part at a time so that no one step takes long.
class ArrayText {
public:
    void add(const Json& elements);
    std::string take() { return std::move(text_ += ']'); }

private:
    std::string text_ = "[";
};

} // namespace slanglens::lsp
