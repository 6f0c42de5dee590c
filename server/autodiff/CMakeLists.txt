slanglens_library(autodiff ir)
