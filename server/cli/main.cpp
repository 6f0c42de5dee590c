#include "cli/commands.h"
#include "cli/output.h"
#include "lsp/server.h"
#include "platform/process.h"
#include "platform/threads.h"
#include "run/worker.h"

namespace slanglens::cli {
namespace {

int perform(const Options& options) {
    switch (options.command) {
    case Command::Lsp: return lsp::serve();
    case Command::Check: return check(options);
    case Command::Run: return runLaunch(options);
    case Command::Test: return test(options);
    case Command::Gradcheck: return gradcheck(options);
    case Command::Emit: return emit(options);
    case Command::Cost: return cost(options);
    case Command::Bench: return bench(options);
    case Command::Fmt: return fmt(options);
    case Command::Doctor: return doctor(options);
    case Command::Worker: run::serveJobs();
    }
    return WrongOptions;
}

int performOrExplain(const Options& options) {
    try {
        return perform(options);
    } catch (const std::bad_alloc&) {
        return finish({{Diagnostic(Code::LimitExceeded, SourceRange{}, "there is not enough memory to go on")}},
                      options, options.format == Format::Json && options.command != Command::Lsp ? stdout : stderr);
    }
}

} // namespace
} // namespace slanglens::cli

int main(int count, char** words) {
    using namespace slanglens;
    const auto parsed = cli::parseOptions(count, words);
    if (const int* status = std::get_if<int>(&parsed))
        return *status;
    platform::runOnLargeStacks(1, [&] { platform::exitNow(cli::performOrExplain(std::get<cli::Options>(parsed))); });
}
