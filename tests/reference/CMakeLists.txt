# It links none of the renderer's libraries, so that the two cannot share a mistake.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cutrace_reference STATIC ${sources})
target_include_directories(cutrace_reference PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cutrace_reference PUBLIC cutrace_settings)
