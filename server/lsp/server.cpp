// The message loop. One thread answers requests, and works on diagnostics whenever only slow ones are waiting.

#include "lsp/server.h"

#include "base/text.h"
#include "lsp/state.h"

#include <algorithm>
#include <utility>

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
    for (const std::span<const RequestHandler> table :
         {featureHandlers(), navigationHandlers(), actionHandlers(), tokenHandlers()})
        if (const auto found = std::ranges::find(table, method, &RequestHandler::method); found != table.end())
            return &*found;
    return nullptr;
}

Pace paceOf(const Message& message) {
    const RequestHandler* handler = message.isRequest() ? handlerOf(message.method) : nullptr;
    return handler ? handler->pace : Pace::InOrder;
}

/// Whether the message replaces the text that the request's positions and answer are about.
bool outdates(const Message& message, const Message& request) {
    if (message.method != "textDocument/didChange" && message.method != "textDocument/didClose")
        return false;
    const Json& uri = lookup(message.body, {"textDocument", "uri"});
    return uri == lookup(request.body, {"textDocument", "uri"}) || uri == lookup(request.body, {"item", "uri"});
}

/// Thrown out of a slow request that is to start again, after the messages that are waiting.
struct Postponement {};

struct Failure {
    ErrorCode code;
    std::string message;
};

Failure cancelled() { return {ErrorCode::RequestCancelled, "the request was cancelled"}; }

class Loop {
public:
    int run() {
        server_.inbox = Inbox::listen(paceOf);
        server_.session.pause = [this](size_t bytes) { pause(bytes); };
        server_.session.isPauseDue = [this] { return slowRequest_ && server_.inbox->isPressing(); };
        for (;;) {
            for (bool isBehind = true; isBehind && stage_ == Stage::Running && !server_.inbox->isPressing();)
                guard({}, [&] { isBehind = publishNext(server_); });
            const Message message = server_.inbox->take();
            if (message.method == "exit")
                return stage_ == Stage::ShutDown ? 0 : 1;
            handle(message);
            // A question about the edit usually follows, and would otherwise wait behind its diagnostics.
            if (message.method == "textDocument/didChange")
                server_.inbox->waitBriefly();
        }
    }

private:
    enum class Stage : uint8_t { Starting, Running, ShutDown };

    void handle(const Message& message) {
        // No quick request pauses, and it may be answered in the pause of another.
        const Message* outer = std::exchange(slowRequest_, paceOf(message) == Pace::Slow ? &message : nullptr);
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
        slowRequest_ = outer;
    }

    /// Whatever goes wrong with one message, the server goes on to the next.
    void guard(const Message& message, const std::function<void()>& work) const {
        const auto report = [&](ErrorCode code, std::string_view text) {
            if (message.isRequest())
                sendError(message.id, code, text);
            else
                sendNotification("window/logMessage", {{"type", 1}, {"message", concat(message.method, ": ", text)}});
        };
        try {
            work();
        } catch (const Postponement&) {
            server_.inbox->post({message});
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
            stopAllRuns(server_);
            // A client may kill the server as soon as it has the answer.
            for (auto& [uri, document] : server_.documents)
                document.tensors.reset();
            sendResult(request.id, nullptr);
        } else if (request.method == "workspace/executeCommand") {
            executeCommand(server_, request.id, request.body);
        } else if (const RequestHandler* handler = handlerOf(request.method)) {
            sendResultText(request.id, handler->answer({server_, request.body}));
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

    /// Quick requests are answered. Long work also gives way to the other messages, since more may wait behind them.
    void pause(size_t bytes) {
        Inbox& inbox = *server_.inbox;
        if (!slowRequest_ || !inbox.isPressing())
            return;
        while (const std::optional<Message> quick = inbox.takeQuick())
            handle(*quick);
        if (inbox.holds([&](const Message& message) { return cancels(message, *slowRequest_); }))
            throw cancelled();
        if (bytes <= ide::Session::longWorkBytes)
            return;
        if (inbox.holds([&](const Message& message) { return outdates(message, *slowRequest_); }))
            throw Failure{ErrorCode::ContentModified, "the document has changed"};
        if (inbox.holds([](const Message& message) { return message.method == "shutdown"; }))
            throw cancelled();
        if (inbox.holds([](const Message& message) { return paceOf(message) == Pace::InOrder; }))
            throw Postponement();
    }

    Server server_;
    Stage stage_ = Stage::Starting;
    const Message* slowRequest_ = nullptr;
};

} // namespace

int serve() { return Loop().run(); }

} // namespace slanglens::lsp
