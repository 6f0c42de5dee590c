slanglens_library(flow sema)
