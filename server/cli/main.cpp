#include "cli/commands.h"
#include "lsp/server.h"
#include "platform/platform.h"

namespace slanglens::cli {
namespace {

int perform(const Options& options) {
    switch (options.command) {
    case Command::Lsp: return lsp::serve();
    default: return check(options);
    }
}

} // namespace
} // namespace slanglens::cli

int main(int count, char** words) {
    using namespace slanglens;
    const auto parsed = cli::parseOptions(count, words);
    if (const int* status = std::get_if<int>(&parsed))
        return *status;
    platform::runOnLargeStacks(1, [&] { platform::exitNow(cli::perform(std::get<cli::Options>(parsed))); });
}
