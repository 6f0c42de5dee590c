slanglens_library(run workspace lower autodiff cpu cuda nlohmann_json::nlohmann_json)
