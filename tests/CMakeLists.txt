find_package(doctest REQUIRED)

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
