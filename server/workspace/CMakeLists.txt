slanglens_library(workspace flow)
