execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The build tree holds an importable package: put <build>/python on PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/kriga)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kriga
     kriga/*.py kriga/py.typed)
file(MAKE_DIRECTORY ${package}/dask ${package}/sklearn)
file(GLOB_RECURSE stale_links ${package}/*.py)
file(REMOVE ${package}/py.typed ${stale_links})
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kriga/${module} ${package}/${module} SYMBOLIC)
endforeach()

# The ABI is the stable one from Python 3.12. A domain keeps our settings from other packages' nanobind.
nanobind_add_module(_core STABLE_ABI NB_DOMAIN kriga NB_SUPPRESS_WARNINGS)
kriga_add_folders(_core bindings)
target_link_libraries(_core PRIVATE kriga_files kriga_allocation)
target_compile_definitions(_core PRIVATE KRIGA_VERSION="${PROJECT_VERSION}")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

nanobind_add_stub(kriga_python MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package}
                  DEPENDS _core)
