cmake_minimum_required(VERSION 3.25)
project(desk LANGUAGES CXX)

find_package(optmc 0.1 REQUIRED COMPONENTS optmc)

add_executable(desk desk.cpp)
target_link_libraries(desk PRIVATE optmc::optmc)
