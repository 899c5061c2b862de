include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(programs cutrace)
if(TARGET cutrace-mpi)
  list(APPEND programs cutrace-mpi)
endif()

# Where a package carries its libraries. The older kind of search path also serves what those libraries need.
set(carried_folder ${CMAKE_INSTALL_LIBDIR}/cutrace)
set_target_properties(${programs} PROPERTIES INSTALL_RPATH $ORIGIN/../${carried_folder})
set_target_properties(cutrace_library PROPERTIES INSTALL_RPATH $ORIGIN/cutrace)
foreach(target ${programs} cutrace_library)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()

install(TARGETS ${programs})
install(DIRECTORY scenes DESTINATION ${CMAKE_INSTALL_DATADIR}/cutrace PATTERN generate EXCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/cutrace.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/cutrace.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME cutrace)
file(GLOB top_pages CONFIGURE_DEPENDS *.md)
install(FILES ${top_pages} LICENSE NOTICE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# Installs the licences of the libraries that are compiled in. The further arguments are those of `install`.
function(cutrace_install_licences folder)
  foreach(compiled_in libcpp-httplib-dev libcxxopts-dev libfmt-dev libglm-dev libstb-dev libtinygltf-dev
                      libtinyobjloader-dev libxxhash-dev nlohmann-json3-dev)
    install(FILES /usr/share/doc/${compiled_in}/copyright OPTIONAL DESTINATION ${folder} RENAME ${compiled_in} ${ARGN})
  endforeach()
endfunction()

# Installs those libraries of cmake/Portable.cmake that `users` need into `folder`, unless it is empty, and their
# licences. The further arguments are those of `install`.
function(cutrace_carry_libraries name users folder licence_folder)
  if(CUTRACE_LIBRARIES)
    configure_file(cmake/CarryLibraries.cmake.in ${name}.cmake @ONLY)
    install(SCRIPT ${PROJECT_BINARY_DIR}/${name}.cmake ${ARGN})
  endif()
endfunction()

set(program ${PROJECT_BINARY_DIR}/cutrace)
cutrace_install_licences(${CMAKE_INSTALL_DOCDIR}/licences)
cutrace_carry_libraries(carried ${program} ${carried_folder} ${CMAKE_INSTALL_DOCDIR}/licences)
if(CUTRACE_PYTHON)
  cutrace_install_licences(cutrace/licences COMPONENT python EXCLUDE_FROM_ALL)
  cutrace_carry_libraries(wheel_licences ${program} "" cutrace/licences COMPONENT python EXCLUDE_FROM_ALL)
endif()
if(CUTRACE_LIBRARIES)
  include(cmake/CarryDenoiser.cmake)
endif()

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cutrace)
install(TARGETS cutrace_library EXPORT cutrace-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/cutrace TYPE INCLUDE)
install(EXPORT cutrace-targets NAMESPACE cutrace:: DESTINATION ${config_folder})
# A program that asks for an earlier release still compiles against this one.
write_basic_package_version_file(cutrace-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/cutrace-config.cmake ${PROJECT_BINARY_DIR}/cutrace-config-version.cmake
        DESTINATION ${config_folder})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME cutrace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The cutrace project")
set(CPACK_PACKAGE_DESCRIPTION "Renders scenes, model files and data sets on NVIDIA GPUs with no RT cores, or on the CPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
if(CUTRACE_LIBRARIES)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28), libgcc-s1 | libgcc1")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, libglm-dev, openmpi-bin")
include(CPack)
