cmake_minimum_required(VERSION 3.25)
project(cluster LANGUAGES CXX)

find_package(optmc 0.1 REQUIRED COMPONENTS mpi)

add_executable(cluster cluster.cpp)
target_link_libraries(cluster PRIVATE optmc::mpi)
