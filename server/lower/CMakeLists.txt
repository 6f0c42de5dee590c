slanglens_library(lower sema library ir)
