# A stand-in for the driver that runs kernels on the host. docs/cuda.md says how to use it.
add_library(fake_cuda SHARED calls.cpp driver.cpp host_module.cpp nvrtc.cpp threads.cpp)
set_target_properties(fake_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
target_include_directories(fake_cuda SYSTEM PRIVATE ${CUDA_HEADERS})
target_compile_definitions(fake_cuda PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}" FAKE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
# It reaches NVRTC only by dlsym, so the linker must not drop that.
target_link_libraries(fake_cuda PRIVATE -Wl,--no-as-needed ${NVRTC_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
