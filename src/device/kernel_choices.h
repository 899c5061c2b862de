// What may be tuned in the CUDA kernel. Set these through the CMake variable CUTRACE_KERNEL_DEFINES.
#pragma once

#ifndef CUTRACE_BLOCK_THREADS
#define CUTRACE_BLOCK_THREADS 128
#endif

#ifndef CUTRACE_MAX_REGISTERS
#define CUTRACE_MAX_REGISTERS 128
#endif

// So many entries of each thread's traversal stack lie in shared memory, and the rest in local memory.
#ifndef CUTRACE_SHARED_STACK
#define CUTRACE_SHARED_STACK 8
#endif

// 0 converts a node's bytes to floats; 1 moves them into a float's mantissa.
#ifndef CUTRACE_NODE_DECODE
#define CUTRACE_NODE_DECODE 1
#endif
