slanglens_library(lsp ide nlohmann_json::nlohmann_json)
set_source_files_properties(capabilities.cpp PROPERTIES COMPILE_DEFINITIONS SLANGLENS_VERSION="${PROJECT_VERSION}")
