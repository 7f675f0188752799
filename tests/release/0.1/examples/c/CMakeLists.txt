# Or without CMake: cc desk.c $(pkg-config --cflags --libs optmc)
cmake_minimum_required(VERSION 3.25)
project(desk LANGUAGES C)

find_package(optmc 0.1 REQUIRED COMPONENTS c)

add_executable(desk desk.c)
target_link_libraries(desk PRIVATE optmc::c)
