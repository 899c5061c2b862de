# Chooses an nvcc, and architectures, whose code this machine's driver and cards can run. A driver runs machine code from
# any toolkit up to its own major version, but compiles PTX only from a toolkit up to its own minor version.

set(cutrace_oldest_architecture 75)

# The version of nvcc, such as 12.9, or 0 if it does not run.
function(cutrace_nvcc_version result nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE text ERROR_QUIET)
  set(${result} 0 PARENT_SCOPE)
  if(text MATCHES "release ([0-9]+\\.[0-9]+)")
    set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
  endif()
endfunction()

# The newest CUDA that the driver runs, such as 12.2. It is empty if no driver limits the build.
function(cutrace_driver_cuda result)
  set(version "${CUTRACE_DRIVER_CUDA}")
  if(NOT version MATCHES "^([0-9]+\\.[0-9]+)?$")
    message(FATAL_ERROR "CUTRACE_DRIVER_CUDA is '${version}'. It must be a CUDA version such as 12.2.")
  elseif(NOT CUTRACE_CUDA)
    set(version "")
  elseif(NOT version)
    execute_process(COMMAND nvidia-smi OUTPUT_VARIABLE text ERROR_QUIET)
    if(text MATCHES "CUDA (UMD )?Version: ([0-9]+\\.[0-9]+)")
      set(version ${CMAKE_MATCH_2})
    endif()
  endif()
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

# A validator for find_program: nvcc must know C++20, and be of no later major version than the caller's `driver_major`.
function(cutrace_nvcc_suits result nvcc)
  cutrace_nvcc_version(version ${nvcc})
  string(REGEX MATCH "^[0-9]+" major ${version})
  if(major LESS 12 OR (driver_major AND major GREATER driver_major))
    message(STATUS "Cannot use ${nvcc}, which is CUDA ${version}")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Caches CMAKE_CUDA_COMPILER: the nvcc that the user named, or a suitable one of this machine, or one installed now.
function(cutrace_choose_nvcc)
  cutrace_driver_cuda(driver)
  string(REGEX MATCH "^[0-9]+" driver_major "${driver}")
  set(other_ways "To build for the CPU alone, run `cmake --preset default -DCUTRACE_CUDA=OFF` first. "
                 "To build for another machine, pass the CUDA version of its driver, as in -DCUTRACE_DRIVER_CUDA=13.0.")
  if(driver AND driver_major LESS 12)
    message(FATAL_ERROR "The NVIDIA driver runs only CUDA ${driver}, and cutrace needs CUDA 12: "
                        "install driver 525 or later. " ${other_ways})
  endif()

  if(NOT CMAKE_CUDA_COMPILER AND DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER $ENV{CUDACXX})
  endif()
  set(own_toolkit ${PROJECT_BINARY_DIR}/cuda-toolkit)
  file(GLOB versioned_toolkits /usr/local/cuda-*)
  list(SORT versioned_toolkits COMPARE NATURAL ORDER DESCENDING)
  find_program(CMAKE_CUDA_COMPILER nvcc VALIDATOR cutrace_nvcc_suits
    HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH
    PATHS /usr/local/cuda ${versioned_toolkits} ${own_toolkit} ${PROJECT_SOURCE_DIR}/build/cuda-toolkit
    PATH_SUFFIXES bin)

  if(NOT CMAKE_CUDA_COMPILER)
    set(major 13)
    if(driver_major EQUAL 12)
      set(major 12)
    endif()
    message(STATUS "No suitable nvcc: installing CUDA ${major} into ${own_toolkit}")
    file(REMOVE_RECURSE ${own_toolkit})
    # In a build by pip, PYTHONPATH hides pip itself.
    execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=PYTHONPATH
                            ${PROJECT_SOURCE_DIR}/scripts/install-toolkit ${major} ${own_toolkit} RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR "CUDA ${major} could not be downloaded. Install a CUDA ${major} Toolkit, or load its module, "
                          "put its nvcc on the PATH, and run this again.")
    endif()
    set(CMAKE_CUDA_COMPILER ${own_toolkit}/bin/nvcc)
  endif()

  # find_program does not validate an nvcc that is named or cached.
  cutrace_nvcc_version(version ${CMAKE_CUDA_COMPILER})
  string(REGEX MATCH "^[0-9]+" major ${version})
  if(driver AND major GREATER driver_major)
    message(FATAL_ERROR "${CMAKE_CUDA_COMPILER} is CUDA ${version}, whose programs this NVIDIA driver (CUDA ${driver}) "
                        "cannot run. Unset CUDACXX and CMAKE_CUDA_COMPILER, delete ${PROJECT_BINARY_DIR} and run this "
                        "again: the build then finds or installs CUDA ${driver_major}. " ${other_ways})
  endif()
  set(CMAKE_CUDA_COMPILER ${CMAKE_CUDA_COMPILER} CACHE FILEPATH "nvcc" FORCE)
endfunction()

# The architectures of this machine's cards, such as 80;90.
function(cutrace_cards result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE text ERROR_QUIET)
  string(REPLACE "\n" ";" cards "${text}")
  list(FILTER cards INCLUDE REGEX "^[0-9]+\\.[0-9]$")
  list(TRANSFORM cards REPLACE "\\." "")
  list(REMOVE_DUPLICATES cards)
  set(${result} "${cards}" PARENT_SCOPE)
endfunction()

# The cards of this machine that nvcc can build for, or else sm_90, whose PTX later cards compile as they load it.
function(cutrace_default_architectures result)
  cutrace_cards(cards)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  set(present "")
  foreach(card IN LISTS cards)
    if(card IN_LIST known AND card GREATER_EQUAL cutrace_oldest_architecture)
      list(APPEND present ${card})
    endif()
  endforeach()
  if(NOT present)
    set(present 90)
  endif()
  set(${result} ${present} PARENT_SCOPE)
endfunction()

# Warns of each card of this machine that can run nothing of CMAKE_CUDA_ARCHITECTURES. That is no error, since the build
# may be meant for another machine.
function(cutrace_check_architectures)
  cutrace_cards(cards)
  cutrace_driver_cuda(driver)
  cutrace_nvcc_version(toolkit ${CMAKE_CUDA_COMPILER})
  foreach(card IN LISTS cards)
    string(REGEX REPLACE ".$" "0" first_of_generation ${card})
    set(problem "has no code in this build. Add ${card} to CMAKE_CUDA_ARCHITECTURES, with an nvcc that knows it")
    foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
      string(REGEX MATCH "^[0-9]+" number ${architecture})  # "all" and "native" have none.
      if(number GREATER card)
        continue()
      elseif(NOT number OR (number GREATER_EQUAL first_of_generation AND NOT architecture MATCHES "-virtual$"))
        set(problem "")
      elseif(architecture MATCHES "-real$")
        continue()
      elseif(NOT driver OR toolkit VERSION_LESS_EQUAL driver)
        set(problem "")
      elseif(problem)
        string(CONCAT problem "has only PTX from CUDA ${toolkit}, which its driver (CUDA ${driver}) cannot compile. "
                              "Add ${card} to CMAKE_CUDA_ARCHITECTURES")
      endif()
    endforeach()
    if(card LESS cutrace_oldest_architecture)
      set(problem "is too old: cutrace needs sm_${cutrace_oldest_architecture} or later")
    endif()
    if(problem)
      message(WARNING "cutrace will not use this machine's sm_${card} card, which ${problem}.")
    endif()
  endforeach()
endfunction()
