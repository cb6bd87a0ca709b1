# Fails if code for AVX is in a function that the linker may also give to callers on older processors.
list(FILTER OBJECTS INCLUDE REGEX "limbs_avx")
if(NOT OBJECTS)
  message(FATAL_ERROR "no object was compiled for AVX")
endif()
execute_process(COMMAND ${NM} --demangle --defined-only ${OBJECTS} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(symbols MATCHES " W [^\n]*")
  message(FATAL_ERROR "this function is weak: ${CMAKE_MATCH_0}")
endif()
