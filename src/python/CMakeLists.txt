find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT DEFINED nanobind_ROOT)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  bind_appearance.cpp bind_array.cpp bind_controller.cpp bind_env.cpp bind_fit.cpp bind_inspect.cpp bind_run.cpp
  bind_simulator.cpp bind_state.cpp module.cpp)
target_link_libraries(_core PRIVATE droves_appearance droves_commands droves_inspect droves_machine droves_policy)
# PyTorch and JAX bring CUDA runtimes of their own, whose symbols must not mix with those linked in here.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

# The build tree holds the whole package, to be imported with PYTHONPATH=BUILD/python.
set(package ${PROJECT_BINARY_DIR}/python/droves)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB_RECURSE package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/droves
  droves/*.py droves/*.pyi droves/py.typed)
foreach(file IN LISTS package_files)
  configure_file(droves/${file} ${package}/${file} COPYONLY)
endforeach()
# For the command line, which must run the Python that the module was built for.
file(WRITE ${PROJECT_BINARY_DIR}/python/interpreter.txt "${Python_EXECUTABLE}\n")

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION droves)
endif()
