# cmake -D FILE=executable -P remove_rpath.cmake
file(RPATH_REMOVE FILE "${FILE}")
