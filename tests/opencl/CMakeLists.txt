add_library(filldown_mock_opencl SHARED mock/mock.cpp)
set_target_properties(filldown_mock_opencl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(filldown_mock_opencl PRIVATE ${OpenCL_INCLUDE_DIRS})

filldown_test(opencl)
target_link_libraries(test_opencl PRIVATE filldown_mock_opencl ${CMAKE_DL_LIBS})

# The whole kernel library, with a kernel for each body, must compile for real GPUs.
find_program(FILLDOWN_CLANG NAMES clang clang-15 clang-14)
target_compile_definitions(test_opencl PRIVATE FILLDOWN_CLANG="${FILLDOWN_CLANG}")

filldown_test_on_oclgrind(opencl --gtest_filter=*HostsBits/0)
