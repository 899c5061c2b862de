# What more than one folder uses. A folder finds its own libraries itself.
find_package(glm REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
block(SCOPE_FOR VARIABLES)
  set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)  # Debian's Imath reports at length that its Python module is missing.
  find_package(OpenEXR REQUIRED)
endblock()
