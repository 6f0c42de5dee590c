slanglens_library(workspace flow platform)

find_path(TOMLPLUSPLUS_HEADERS toml++/toml.h REQUIRED)
find_path(ICONV_HEADERS iconv.h REQUIRED)
target_include_directories(workspace SYSTEM PRIVATE ${TOMLPLUSPLUS_HEADERS} ${ICONV_HEADERS})

# Where there is no such archive, iconv is part of the C library.
find_library(ICONV_ARCHIVE libiconv.a)
if(ICONV_ARCHIVE)
  target_link_libraries(workspace PRIVATE ${ICONV_ARCHIVE})
endif()
