slanglens_library(lower sema ir)
