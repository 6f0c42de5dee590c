// The message loop. One thread answers requests, and works on diagnostics whenever none is waiting.

#include "lsp/server.h"

#include "base/text.h"
#include "lsp/state.h"

#include <algorithm>

namespace slanglens::lsp {
namespace {

struct NotificationHandler {
    std::string_view method;
    void (*handle)(Server& server, const Json& params);
};

constexpr NotificationHandler notificationHandlers[] = {
    {"initialized", initialized},
    {"textDocument/didOpen", openDocument},
    {"textDocument/didChange", changeDocument},
    {"textDocument/didClose", closeDocument},
    {"textDocument/didSave", rereadDisk},
    {"workspace/didChangeWatchedFiles", rereadDisk},
    {"workspace/didChangeConfiguration", changeConfiguration},
    {"workspace/didChangeWorkspaceFolders", changeFolders},
    {"$/cancelRequest", cancelRun},
};

const RequestHandler* handlerOf(std::string_view method) {
    for (const std::span<const RequestHandler> table : {featureHandlers(), navigationHandlers()})
        if (const auto found = std::ranges::find(table, method, &RequestHandler::method); found != table.end())
            return &*found;
    return nullptr;
}

bool isQuick(const Message& request) {
    const RequestHandler* handler = handlerOf(request.method);
    return handler && !handler->isSlow;
}

struct Failure {
    ErrorCode code;
    std::string message;
};

Failure cancelled() { return {ErrorCode::RequestCancelled, "the request was cancelled"}; }

class Loop {
public:
    int run() {
        server_.inbox = Inbox::listen();
        server_.session.pause = [this] { pause(); };
        for (;;) {
            for (bool isBehind = true; isBehind && stage_ == Stage::Running && server_.inbox->empty();)
                guard({}, [&] { isBehind = publishNext(server_); });
            // Until the server runs, nothing may overtake "initialize".
            const Message message =
                server_.inbox->take(stage_ == Stage::Running ? isQuick : [](const Message&) { return false; });
            if (message.method == "exit")
                return stage_ == Stage::ShutDown ? 0 : 1;
            handle(message);
        }
    }

private:
    enum class Stage : uint8_t { Starting, Running, ShutDown };

    void handle(const Message& message) {
        guard(message, [&] {
            if (message.task)
                message.task();
            else if (message.isRequest())
                answer(message);
            else if (message.method.empty())
                receiveResponse(message);
            else if (stage_ == Stage::Running)
                notify(message);
        });
    }

    /// Whatever goes wrong with one message, the server goes on to the next.
    static void guard(const Message& message, const std::function<void()>& work) {
        const auto report = [&](ErrorCode code, std::string_view text) {
            if (message.isRequest())
                sendError(message.id, code, text);
            else
                sendNotification("window/logMessage", {{"type", 1}, {"message", concat(message.method, ": ", text)}});
        };
        try {
            work();
        } catch (const Failure& failure) {
            report(failure.code, failure.message);
        } catch (const ide::Refusal& refusal) {
            report(ErrorCode::RequestFailed, refusal.what());
        } catch (const Json::exception& error) {
            report(ErrorCode::InvalidParams, error.what());
        } catch (const std::exception& error) {
            report(ErrorCode::InternalError, error.what());
        }
    }

    void answer(const Message& request) {
        if (request.isCancelled)
            throw cancelled();
        if (request.method == "initialize" && stage_ == Stage::Starting) {
            sendResult(request.id, initialize(server_, request.body));
            stage_ = Stage::Running;
        } else if (stage_ == Stage::Starting) {
            throw Failure{ErrorCode::ServerNotInitialized, "the first request must be 'initialize'"};
        } else if (stage_ == Stage::ShutDown || request.method == "initialize") {
            throw Failure{ErrorCode::InvalidRequest, concat("it is too late for '", request.method, "'")};
        } else if (request.method == "shutdown") {
            stage_ = Stage::ShutDown;
            // A client may kill the server as soon as it has the answer.
            for (auto& [uri, document] : server_.documents)
                document.tensors.reset();
            sendResult(request.id, nullptr);
        } else if (request.method == "workspace/executeCommand") {
            executeCommand(server_, request.id, request.body);
        } else if (const RequestHandler* handler = handlerOf(request.method)) {
            if (handler->isSlow)
                slowRequest_ = request.id;
            sendResult(request.id, handler->answer({server_, request.body}));
        } else {
            throw Failure{ErrorCode::MethodNotFound, concat("there is no method '", request.method, "'")};
        }
    }

    void notify(const Message& message) {
        const auto* handler = std::ranges::find(notificationHandlers, message.method, &NotificationHandler::method);
        if (handler != std::end(notificationHandlers))
            handler->handle(server_, message.body);
    }

    void receiveResponse(const Message& response) {
        if (const auto awaited = server_.awaitedResponses.extract(response.id))
            awaited.mapped()(response.body);
    }

    /// In the middle of a slow request.
    void pause() {
        if (server_.inbox->empty())
            return;
        while (const std::optional<Message> quick = server_.inbox->takeQuick(isQuick))
            handle(*quick);
        if (server_.inbox->holdsCancellation(slowRequest_))
            throw cancelled();
    }

    Server server_;
    Stage stage_ = Stage::Starting;
    Json slowRequest_;
};

} // namespace

void Server::ask(std::string_view method, Json params, std::function<void(const Json&)> onResult) {
    const Json id = ++requestCount;
    if (onResult)
        awaitedResponses[id] = std::move(onResult);
    sendRequest(id, method, std::move(params));
}

void Server::markAllOutdated() {
    for (auto& [uri, document] : documents)
        document.mayBeOutdated = true;
}

SourceRange Query::range() const {
    const SourcePointer text = file();
    return params.contains("range") ? codec.range(text, params.at("range"))
                                    : SourceRange{text, 0, static_cast<uint32_t>(text->text().size())};
}

Document* Query::document() const {
    const auto found = server.documents.find(uri());
    return found == server.documents.end() ? nullptr : &found->second;
}

int serve() { return Loop().run(); }

} // namespace slanglens::lsp
