slanglens_library(library syntax)
