if(NOT CUTRACE_PYTHON)
  return()
endif()

# cutrace_python_test(NAME MARKERS) runs the tests that pytest's expression picks. It is skipped if they all are.
function(cutrace_python_test name markers)
  add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -rs -m ${markers} ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Python.${name} PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
                                                 SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped, [0-9]+ deselected in")
endfunction()

cutrace_python_test(Module "not gpu and not torch")
cutrace_python_test(PyTorch "torch and not gpu")
cutrace_python_test(Gpu gpu)
