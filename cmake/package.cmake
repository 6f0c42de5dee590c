# What `cmake --install` and `cpack` ship.

include(GNUInstallDirs)

# Makes an executable that needs only the C library, and installs it.
function(slanglens_ship target)
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  # conda's compiler adds a search path into its environment, and has no option against that.
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -D FILE=$<TARGET_FILE:${target}> -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/remove_rpath.cmake)
  install(TARGETS ${target})
endfunction()

install(FILES stdlib/cuda/slanglens_cuda.h TYPE INCLUDE)
install(PROGRAMS python/slanglens_record.py TYPE BIN RENAME slanglens-record)
install(DIRECTORY docs examples TYPE DOC)
install(FILES README.md CHANGELOG.md LICENSE NOTICES TYPE DOC)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME slanglens-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
