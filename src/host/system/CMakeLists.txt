cutrace_module(system ${CMAKE_DL_LIBS})
