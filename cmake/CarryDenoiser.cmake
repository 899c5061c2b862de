# Puts the Open Image Denoise of scripts/install-libraries into the packages. The libraries that it needs are among
# those that the program needs.
file(GLOB denoiser ${CUTRACE_LIBRARIES}/lib/libOpenImageDenoise_*)
set(denoiser_licences ${CUTRACE_LIBRARIES}/share/licenses/openimagedenoise)
install(PROGRAMS ${denoiser} DESTINATION ${carried_folder})
install(DIRECTORY ${denoiser_licences} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences)

# It is larger than all the rest of a wheel and serves every Python, so it has a wheel of its own. That adds to the
# module's folder, which is in the module's search path.
set(in_wheel COMPONENT denoiser_wheel EXCLUDE_FROM_ALL)
install(PROGRAMS ${denoiser} DESTINATION cutrace ${in_wheel})
install(DIRECTORY ${denoiser_licences} DESTINATION cutrace/denoiser-licences ${in_wheel})
cutrace_carry_libraries(denoiser_licences "${denoiser}" "" cutrace/denoiser-licences ${in_wheel})

set(description ${PROJECT_BINARY_DIR}/cutrace_denoiser-${PROJECT_VERSION}.dist-info)
file(CONFIGURE OUTPUT ${description}/METADATA CONTENT [[
Metadata-Version: 2.1
Name: cutrace-denoiser
Version: ${PROJECT_VERSION}
Summary: conda-forge's build of Intel Open Image Denoise, for cutrace
License: Apache-2.0
]])
file(CONFIGURE OUTPUT ${description}/WHEEL CONTENT [[
Wheel-Version: 1.0
Generator: cutrace
Root-Is-Purelib: false
Tag: py3-none-linux_${CMAKE_SYSTEM_PROCESSOR}
]])
install(DIRECTORY ${description} DESTINATION . ${in_wheel})
install(FILES NOTICE DESTINATION cutrace/denoiser-licences ${in_wheel})
