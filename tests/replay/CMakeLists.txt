find_package(CLI11 REQUIRED)
add_executable(replay main.cpp answers.cpp episode.cpp)
target_link_libraries(replay PRIVATE ide CLI11::CLI11)
# It is run for minutes, unlike the other tests.
set_source_files_properties(answers.cpp PROPERTIES COMPILE_OPTIONS -O1)

file(GLOB own_files RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/examples/*.slang ${PROJECT_SOURCE_DIR}/tests/lower/*.slang files/*)
add_test(NAME replay COMMAND replay --states 3000 ${own_files} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
