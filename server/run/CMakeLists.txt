slanglens_library(run workspace lower autodiff cpu cuda nlohmann_json::nlohmann_json)
set_source_files_properties(random.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
