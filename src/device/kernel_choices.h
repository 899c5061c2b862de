// What may be tuned in the CUDA kernel. Set these through the CMake variable CUTRACE_KERNEL_DEFINES.
#pragma once

#ifndef CUTRACE_BLOCK_THREADS
#define CUTRACE_BLOCK_THREADS 128
#endif

#ifndef CUTRACE_MAX_REGISTERS
#define CUTRACE_MAX_REGISTERS 128
#endif

// The next two are as large as they can be while 16 warps fit in a multiprocessor's shared memory.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
#define CUTRACE_BY_SHARED_MEMORY(with_228_kib, with_164_kib, with_100_kib) with_228_kib
#elif __CUDA_ARCH__ == 800
#define CUTRACE_BY_SHARED_MEMORY(with_228_kib, with_164_kib, with_100_kib) with_164_kib
#else
#define CUTRACE_BY_SHARED_MEMORY(with_228_kib, with_164_kib, with_100_kib) with_100_kib
#endif

// Each warp keeps so many paths in shared memory. With 0 there is no pool, and each thread traces only its own rays.
#ifndef CUTRACE_POOL_PATHS
#define CUTRACE_POOL_PATHS CUTRACE_BY_SHARED_MEMORY(64, 56, 34)
#endif

// So many entries of each thread's traversal stack lie in shared memory, and the rest in local memory.
#ifndef CUTRACE_SHARED_STACK
#define CUTRACE_SHARED_STACK CUTRACE_BY_SHARED_MEMORY(8, 5, 2)
#endif
