slanglens_library(workspace flow platform)

find_path(TOMLPLUSPLUS_HEADERS toml++/toml.h REQUIRED)
target_include_directories(workspace SYSTEM PRIVATE ${TOMLPLUSPLUS_HEADERS} ${UTFCPP_HEADERS})
