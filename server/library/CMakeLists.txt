slanglens_library(library syntax)

# The indexer expands the library's macros, and writes the text and a table of its declarations as C++.
add_executable(library_indexer indexer_main.cpp)
target_link_libraries(library_indexer PRIVATE syntax)

file(GLOB library_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stdlib/*.slang)
file(GLOB library_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stdlib/*.slangh)
add_custom_command(
  OUTPUT library_index.cpp
  COMMAND library_indexer library_index.cpp ${library_files}
  DEPENDS library_indexer ${library_files} ${library_headers}
  COMMENT "Indexing the standard library")
target_sources(library PRIVATE library_index.cpp)
