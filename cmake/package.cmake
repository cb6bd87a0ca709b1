# libdroves.so, and the files with which other projects find it once it is installed.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(${CMAKE_CURRENT_LIST_DIR}/exports.cmake)

set(c_header ${PROJECT_SOURCE_DIR}/src/droves/droves.h)
file(GLOB cxx_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/droves/*.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${c_header} ${cxx_headers})
file(STRINGS ${c_header} abi_line REGEX "^#define DROVES_ABI_VERSION ")
string(REGEX MATCH "[0-9]+$" abi_version "${abi_line}")

# The soname follows the C API. The layout of the C++ classes may change with each minor release, so its symbols carry that version, and
# the loader refuses a C++ program that was built for another.
set(exports ${PROJECT_BINARY_DIR}/exports.map)
droves_write_exports(${exports} DROVES_${abi_version} DROVES_CXX_${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  ${cxx_headers})

# Those that define something of the public headers. All their objects go in, since a linker takes from an archive only
# what is called.
set(public_libraries droves_appearance droves_inspect droves_simulator droves_load)
list(TRANSFORM public_libraries REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE public_objects)

add_library(droves_shared SHARED ${public_objects})
add_library(droves::droves ALIAS droves_shared)
target_link_libraries(droves_shared PRIVATE droves_c_api ${public_libraries})
target_link_options(droves_shared PRIVATE LINKER:--version-script=${exports})
if(NOT DROVES_SANITIZE)  # Clang leaves the sanitizers' runtime to the program
  target_link_options(droves_shared PRIVATE LINKER:--no-undefined)
endif()
target_include_directories(droves_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Asked for plainly, it would fail a C program in a project that enables C++ only in another folder.
target_compile_features(droves_shared INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
set_target_properties(droves_shared PROPERTIES
  OUTPUT_NAME droves
  EXPORT_NAME droves
  SOVERSION ${abi_version}
  VERSION ${abi_version}.${PROJECT_VERSION}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${exports}
  INSTALL_RPATH_USE_LINK_PATH ON)  # for dependencies outside the system's folders

install(TARGETS droves_shared EXPORT droves LIBRARY)
install(FILES ${c_header} ${cxx_headers} ${PROJECT_SOURCE_DIR}/src/droves/controller.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/droves)

# There is nothing else to look for, so the exported target is the whole config file.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/droves)
install(EXPORT droves NAMESPACE droves:: FILE drovesConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/drovesConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/drovesConfigVersion.cmake DESTINATION ${package_folder})

# Its paths start at the file itself, so that the prefix can move.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
  OUTPUT_VARIABLE includes_from_libraries)
configure_file(${CMAKE_CURRENT_LIST_DIR}/droves.pc.in droves.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/droves.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
