slanglens_library(workspace flow platform)

find_path(TOMLPLUSPLUS_HEADERS toml++/toml.h REQUIRED)
find_path(UTFCPP_HEADERS utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
target_include_directories(workspace SYSTEM PRIVATE ${TOMLPLUSPLUS_HEADERS} ${UTFCPP_HEADERS})
