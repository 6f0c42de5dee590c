slanglens_library(ir base)
