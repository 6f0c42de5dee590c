#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "platform/files.h"
#include "platform/terminal.h"

namespace slanglens::cli {

int emit(const Options& options) {
    const bool isToStandardOutput = options.outputPath.empty();
    if (options.emit.target == run::EmitTarget::Cubin && isToStandardOutput &&
        (options.format == Format::Json || platform::isOutputTerminal())) {
        print("A cubin is not text: name a file for it with -o.\n", stderr);
        return WrongOptions;
    }
    run::Emitted emitted = run::emit(options.job, options.emit);
    Outcome outcome{std::move(emitted.diagnostics)};
    if (!hasErrors(outcome.diagnostics)) {
        const std::string_view code = emitted.code;
        if (isToStandardOutput && options.format == Format::Json)
            outcome.facts.emplace_back("code", code);
        else if (isToStandardOutput)
            print(code);
        else if (const std::string problem = platform::replaceFile(options.outputPath, {&code, 1}); !problem.empty())
            outcome.diagnostics.emplace_back(Code::UnwritableFile, SourceRange{},
                                             concat("cannot write '", options.outputPath, "': ", problem));
    }
    return finish(std::move(outcome), options, options.format == Format::Json ? stdout : stderr);
}

} // namespace slanglens::cli
