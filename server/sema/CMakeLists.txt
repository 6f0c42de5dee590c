slanglens_library(sema library)
