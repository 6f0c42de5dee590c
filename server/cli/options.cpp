#include "cli/options.h"

#include <CLI/CLI.hpp>

namespace slanglens::cli {
namespace {

class Grammar {
public:
    Grammar() {
        app_.require_subcommand(0, 1);
        app_.set_version_flag("--version", "slanglens " + std::string(version()));

        CLI::App* check = command(Command::Check, "check", "Type-check files or folders");
        addPaths(check);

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
        addReading(command);
        addFormat(command, {"text", "json", "sarif", "github"});
        command->add_flag("--warnings-as-errors", options_.warningsAreErrors, "Report each warning as an error");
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
