cutrace_module(view cutrace_job)

# Debian and Ubuntu split cpp-httplib into a header and a shared library. Elsewhere it is one header.
pkg_check_modules(httplib QUIET IMPORTED_TARGET GLOBAL cpp-httplib)
if(httplib_FOUND)
  target_link_libraries(cutrace_view PRIVATE PkgConfig::httplib)
else()
  find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
  target_include_directories(cutrace_view SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
endif()

# The page is compiled in, so that the server reads no file for it.
foreach(kind html css js)
  file(READ page/page.${kind} page_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.${kind})
endforeach()
configure_file(page/page_text.h.in host/view/page_text.h @ONLY)
target_include_directories(cutrace_view PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
