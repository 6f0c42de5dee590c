slanglens_library(platform base Threads::Threads ${CMAKE_DL_LIBS})
