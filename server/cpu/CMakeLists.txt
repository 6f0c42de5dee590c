slanglens_library(cpu ir)
