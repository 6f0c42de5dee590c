find_package(PkgConfig REQUIRED)
pkg_check_modules(TREE_SITTER REQUIRED tree-sitter>=0.25)
find_library(TREE_SITTER_ARCHIVE libtree-sitter.a HINTS ${TREE_SITTER_LIBRARY_DIRS} REQUIRED)

add_library(grammar STATIC ${PROJECT_SOURCE_DIR}/grammar/src/parser.c)
target_include_directories(grammar SYSTEM PUBLIC ${TREE_SITTER_INCLUDE_DIRS})
target_link_libraries(grammar PUBLIC ${TREE_SITTER_ARCHIVE})

slanglens_library(syntax base grammar)
target_include_directories(syntax SYSTEM PRIVATE ${UTFCPP_HEADERS})
