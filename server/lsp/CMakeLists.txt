slanglens_library(lsp ide nlohmann_json::nlohmann_json)
