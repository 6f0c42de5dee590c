cmake_minimum_required(VERSION 3.25)
project(slanglens VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/package.cmake)
include(cmake/sanitize.cmake)

find_package(Threads REQUIRED)
find_package(unordered_dense REQUIRED)
find_package(nlohmann_json REQUIRED)

# One folder of server/ is one library. The arguments are the libraries it may use.
function(slanglens_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  if(NOT sources)
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${ARGN})
    return()
  endif()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/server)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers>)
  target_link_libraries(${name} PUBLIC ${ARGN})
  target_precompile_headers(${name} PRIVATE ${SLANGLENS_PRECOMPILED_HEADERS})
endfunction()

find_path(UTFCPP_HEADERS utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

set(SLANGLENS_LIBRARIES base platform syntax library sema flow ir autodiff lower cpu cuda workspace run ide lsp cli)
foreach(name IN LISTS SLANGLENS_LIBRARIES)
  add_subdirectory(server/${name})
endforeach()

# Nothing links to NVRTC. The executable in the build folder finds this one by the link beside it.
find_library(NVRTC_LIBRARY NAMES nvrtc libnvrtc.so.13 libnvrtc.so.12
  HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES lib64 lib)
if(NVRTC_LIBRARY)
  file(REAL_PATH ${NVRTC_LIBRARY} nvrtc_file)
  cmake_path(GET nvrtc_file PARENT_PATH NVRTC_FOLDER)
  file(CREATE_LINK ${NVRTC_FOLDER} ${CMAKE_BINARY_DIR}/cuda-libraries SYMBOLIC)
endif()

option(SLANGLENS_TESTS "Build the tests" ON)
if(SLANGLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
