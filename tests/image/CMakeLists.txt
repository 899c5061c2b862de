cutrace_tests(image cutrace_image cutrace_import OpenEXR::OpenEXR)
