add_library(cutrace_backend STATIC cpu/cpu_device.cpp cuda/emulated_gpu.cpp)
target_link_libraries(cutrace_backend PUBLIC cutrace_bake)

# The tile renderer is compiled whole for each instruction set, and all of its symbols but one are then made local.
# Otherwise the linker could keep an AVX-512 copy of an inline function for everyone.
function(cutrace_tile_renderer name)
  set(target cutrace_tile_${name})
  add_library(${target} OBJECT cpu/tile_renderer.cpp)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(${target} PRIVATE cutrace_settings)
  # Without GLM_FORCE_CTOR_INIT, clang packs a vec3 into two registers and cannot vectorise the loops around it.
  target_compile_definitions(${target} PRIVATE CUTRACE_TILE_RENDERER=tile_renderer_${name} GLM_FORCE_CTOR_INIT
                                               $<$<NOT:$<BOOL:${CUTRACE_SANITIZE}>>:GLM_FORCE_INLINE>)
  # Products are fused only within an expression: the watertight test depends on it. To g++ 12, "on" means never.
  target_compile_options(${target} PRIVATE ${ARGN} -ffp-contract=on -Wno-psabi)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/tile_${name}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ld -r --force-group-allocation $<TARGET_OBJECTS:${target}> -o ${object}
    COMMAND objcopy --keep-global-symbol=tile_renderer_${name} ${object}
    DEPENDS ${target} $<TARGET_OBJECTS:${target}>
    VERBATIM)
  target_sources(cutrace_backend PRIVATE ${object})
endfunction()

cutrace_tile_renderer(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
# AVX2's gathers are no faster here than single loads, and QEMU 7.2 misreads one whose index is in ymm4.
cutrace_tile_renderer(avx2 -march=x86-64-v3 -mtune=skylake $<$<CXX_COMPILER_ID:Clang>:-mno-gather>)
cutrace_tile_renderer(sse2 -march=x86-64)

if(CUTRACE_CUDA)
  add_library(cutrace_kernels STATIC ${PROJECT_SOURCE_DIR}/src/device/cuda/kernels.cu)
  target_link_libraries(cutrace_kernels PUBLIC cutrace_settings CUDA::cudart_static)
  target_compile_definitions(cutrace_kernels PRIVATE ${CUTRACE_KERNEL_DEFINES})
  target_compile_options(cutrace_kernels PRIVATE -prec-div=false -prec-sqrt=false -ftz=true)
  target_sources(cutrace_backend PRIVATE cuda/gpu_device.cpp cuda/gpu_survey.cpp)
  target_link_libraries(cutrace_backend PRIVATE cutrace_kernels)
else()
  target_sources(cutrace_backend PRIVATE cuda/no_cuda.cpp)
endif()
