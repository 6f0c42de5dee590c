find_package(doctest REQUIRED)

add_subdirectory(fuzz)

# The other tests take longer to optimize than to run.
add_compile_options(-O0)

# tests/unit/NAME holds the tests of the library NAME, as the executable NAME_tests.
add_library(test_main OBJECT unit/main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

foreach(name IN LISTS SLANGLENS_LIBRARIES)
  file(GLOB sources CONFIGURE_DEPENDS unit/${name}/*.cpp)
  if(sources)
    add_executable(${name}_tests ${sources})
    target_link_libraries(${name}_tests PRIVATE test_main ${name})
    add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/unit/${name}/CMakeLists.txt)
    add_subdirectory(unit/${name})
  endif()
endforeach()

target_link_libraries(cuda_tests PRIVATE cpu)
find_path(CUDA_HEADERS cuda.h HINTS ${NVRTC_FOLDER}/../include)
if(NVRTC_LIBRARY AND CUDA_HEADERS)
  add_subdirectory(cuda/fake)
  add_dependencies(cuda_tests fake_cuda)
  set_property(TEST cuda PROPERTY ENVIRONMENT
    SLANGLENS_NVRTC=$<TARGET_FILE:fake_cuda> SLANGLENS_CUDA_DRIVER=$<TARGET_FILE:fake_cuda>
    SLANGLENS_CACHE=${CMAKE_BINARY_DIR}/test-cache)
else()
  message(STATUS "NVRTC and cuda.h were not found, so the CUDA tests are off")
  set_property(TEST cuda PROPERTY DISABLED ON)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/replay/CMakeLists.txt)
  add_subdirectory(replay)
endif()
