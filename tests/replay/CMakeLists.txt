find_package(CLI11 REQUIRED)
add_executable(replay main.cpp answers.cpp episode.cpp)
target_link_libraries(replay PRIVATE ide CLI11::CLI11)
# It is run for minutes, unlike the other tests.
set_source_files_properties(answers.cpp PROPERTIES COMPILE_OPTIONS -O1)
