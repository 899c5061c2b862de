cmake_minimum_required(VERSION 3.25)
project(spheres LANGUAGES CXX)

find_package(cutrace 0.1 REQUIRED)

add_executable(spheres ../spheres.cpp)
target_link_libraries(spheres PRIVATE cutrace::cutrace)
