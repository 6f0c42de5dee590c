set(ZLIB_USE_STATIC_LIBS ON)
find_package(ZLIB REQUIRED)
slanglens_library(run workspace lower autodiff cpu cuda nlohmann_json::nlohmann_json ZLIB::ZLIB)
set_source_files_properties(random.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
