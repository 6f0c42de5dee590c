#include "cli/options.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdlib>

namespace slanglens::cli {
namespace {

/// `prefix`, a few digits, and perhaps one of `suffixes`.
bool isNumbered(std::string_view name, std::string_view prefix, std::string_view suffixes) {
    if (!name.starts_with(prefix))
        return false;
    name.remove_prefix(prefix.size());
    if (!name.empty() && suffixes.find(name.back()) != std::string_view::npos)
        name.remove_suffix(1);
    return !name.empty() && name.size() < 5 && name.find_first_not_of("0123456789") == std::string_view::npos;
}

class Grammar {
public:
    Grammar() {
        app_.require_subcommand(0, 1);
        app_.set_version_flag("--version", "slanglens " + std::string(version()));

        CLI::App* check = command(Command::Check, "check", "Type-check files or folders");
        addCheckedPaths(check);

        CLI::App* run = command(Command::Run, "run", "Run one launch, and print its results");
        addLaunch(run);
        addDevice(run);
        run->add_option("--save", options_.job.saveFolder, "Write each result there as a .npy file")->type_name("DIR");

        CLI::App* test = command(Command::Test, "test", "Run every @run line, and compare every @expect line");
        addCheckedPaths(test);
        addDevice(test);

        CLI::App* gradcheck = command(Command::Gradcheck, "gradcheck", "Compare derivatives with finite differences");
        addLaunch(gradcheck);
        addDevice(gradcheck);
        gradcheck
            ->add_option("--backward", options_.job.backwardLaunch,
                         "A hand-written backward kernel to check against LAUNCH")
            ->type_name("LAUNCH");

        addEmit(command(Command::Emit, "emit", "Generate code for a file's entry points"));
        addFmt(command(Command::Fmt, "fmt", "Format files in place, changing only white space"));
        addFormat(command(Command::Doctor, "doctor", "Say which NVRTC, driver and GPUs were found"), {"text", "json"});
        command(Command::Worker, "worker", "Run launches for another slanglens process")->group("");

        CLI::App* lsp = command(Command::Lsp, "lsp", "Serve the Language Server Protocol on standard input and output");
        lsp->add_flag("--stdio", "Accepted, since some editors pass it");
    }

    std::variant<Options, int> parse(int count, const char* const* words) {
        try {
            app_.parse(count, words);
            if (app_.get_subcommands().empty())
                throw CLI::RequiredError("A command");
        } catch (const CLI::ParseError& error) {
            return app_.exit(error) == 0 ? Success : WrongOptions;
        }
        for (const std::string& definition : definitions_)
            options_.reading.overlay({.macros = {workspace::parseMacro(definition)}});
        options_.job.macros = options_.reading.macros;
        options_.job.searchPaths = options_.reading.searchPaths;
        options_.format = format_ == "text"    ? Format::Text
                          : format_ == "json"  ? Format::Json
                          : format_ == "sarif" ? Format::Sarif
                                               : Format::Github;
        return options_;
    }

private:
    CLI::App* command(Command which, const char* name, const char* description) {
        return app_.add_subcommand(name, description)->callback([this, which] { options_.command = which; });
    }

    void addFormat(CLI::App* command, std::vector<std::string> formats) {
        command->add_option("--format", format_, "How to write the results")->check(CLI::IsMember(std::move(formats)));
    }

    void addReading(CLI::App* command) {
        command->add_option("-D", definitions_, "Define a macro")->type_name("NAME[=VALUE]")->allow_extra_args(false);
        command->add_option("-I", options_.reading.searchPaths, "Search a folder for imports and includes")
            ->type_name("DIR")
            ->allow_extra_args(false);
    }

    void addPaths(CLI::App* command) {
        command->add_option("PATH", options_.paths, "Files or folders; by default, the working folder");
        addFormat(command, {"text", "json", "sarif", "github"});
    }

    void addFmt(CLI::App* command) {
        addPaths(command);
        command->add_flag("--check", options_.onlyChecksFormat, "Change nothing, and fail if a file is not formatted");
        command->add_option("--indent", options_.style.tabSize, "Columns to a level; 4 by default")
            ->check(CLI::Range(1, 16));
        command->add_flag("--tabs", options_.style.useTabs, "Indent with tabs");
    }

    void addCheckedPaths(CLI::App* command) {
        addPaths(command);
        addReading(command);
        command->add_flag("--warnings-as-errors", options_.warningsAreErrors, "Report each warning as an error");
    }

    void addFile(CLI::App* command) {
        command->add_option("FILE", options_.job.path, "A Slang file")->required();
        addReading(command);
        addFormat(command, {"text", "json"});
    }

    void addLaunch(CLI::App* command) {
        addFile(command);
        command->add_option("LAUNCH", options_.job.launch,
                            "As after @run; by default, the first @run line or the only kernel");
    }

    void addFastMath(CLI::App* command) {
        command->add_flag("--fast-math", options_.job.fastMath, "Compile for a GPU with --use_fast_math");
    }

    void addDevice(CLI::App* command) {
        const auto deviceProblem = [](const std::string& name) {
            return name == "auto" || name == "cpu" || name == "cuda" || isNumbered(name, "cuda:", "")
                       ? ""
                       : "use auto, cpu, cuda or cuda:N";
        };
        const auto secondsProblem = [](const std::string& text) {
            const double seconds = std::strtod(text.c_str(), nullptr);
            return seconds > 0 && seconds <= 1e6 ? "" : "use a number of seconds above 0, up to 1000000";
        };
        command->add_option("--device", options_.job.device, "Where to run; auto takes a GPU if there is one")
            ->type_name("auto|cpu|cuda[:N]")
            ->check(deviceProblem);
        command->add_option("--time-limit", options_.job.timeLimitSeconds, "Stop a run after this long; 10 by default")
            ->type_name("SECONDS")
            ->check(secondsProblem);
        command->add_flag("!--no-sanitize", options_.job.sanitize, "On the CPU, check bounds and ranks alone");
        command->add_flag("--costs", options_.job.measureCosts, "On the CPU, warn of what would be slow on a GPU");
        addFastMath(command);
    }

    void addEmit(CLI::App* command) {
        const std::vector<std::string> targets = {"cuda", "ptx", "cubin", "ir"};
        const auto setTarget = [this, targets](const std::string& name) {
            options_.emit.target = static_cast<run::EmitTarget>(std::ranges::find(targets, name) - targets.begin());
        };
        addFile(command);
        command->add_option_function<std::string>("--target", setTarget, "What to generate; cuda by default")
            ->check(CLI::IsMember(targets));
        command
            ->add_option("--arch", options_.emit.architecture, "The GPU architecture; by default the GPU's, or sm_75")
            ->type_name("sm_NN")
            ->check([](const std::string& name) {
                return isNumbered(name, "sm_", "af") ? "" : "use a name such as sm_90";
            });
        command->add_option("--entry", options_.emit.entries, "Only this function, such as square or square.bwd")
            ->type_name("NAME")
            ->allow_extra_args(false);
        command->add_option("-o,--output", options_.outputPath, "Write to this file")->type_name("FILE");
        addFastMath(command);
    }

    CLI::App app_{"Checks and runs GPU kernels written in Slang.", "slanglens"};
    Options options_;
    std::vector<std::string> definitions_;
    std::string format_ = "text";
};

} // namespace

std::variant<Options, int> parseOptions(int count, const char* const* words) { return Grammar().parse(count, words); }

std::string_view version() { return SLANGLENS_VERSION; }

} // namespace slanglens::cli
