# The files that `droves examples` hands out. They keep the layout of the checkout, so the manual's paths hold for both.

file(GLOB_RECURSE example_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  configs/* models/* tools/examples/* tools/validate.py tools/validation/*)
list(FILTER example_files EXCLUDE REGEX "__pycache__|/build/|\\.so$")

# src/machine/installation.cpp knows where they are put.
if(SKBUILD)
  set(example_folder droves/bundled)
else()
  set(example_folder share/droves/bundled)
endif()
foreach(file IN LISTS example_files)
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/bundled/${file} COPYONLY)
  cmake_path(GET file PARENT_PATH folder)
  install(FILES ${PROJECT_SOURCE_DIR}/${file} DESTINATION ${example_folder}/${folder})
endforeach()
