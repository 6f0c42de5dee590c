find_package(CLI11 REQUIRED)
slanglens_library(cli lsp run CLI11::CLI11)
target_compile_definitions(cli PRIVATE SLANGLENS_VERSION="${PROJECT_VERSION}")

add_executable(slanglens main.cpp)
target_link_libraries(slanglens PRIVATE cli)
slanglens_ship(slanglens)
