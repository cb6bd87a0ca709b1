# droves_default_architectures(RESULT PROCESSOR SM_NAME...)
#
# The GPUs to build for, of those that the toolkit knows, which `nvcc --list-gpu-code` names. Code for one also runs on
# later cards of the same major version, but not on a Jetson's (sm_87 and sm_110), which come only with ARM processors.
# The newest also gets PTX, which a driver at least as new as the toolkit can compile for cards that are newer still.
function(droves_default_architectures result processor)
  set(wanted 75 80 86 90 100 120)
  if(processor MATCHES "aarch64|arm64")
    set(wanted 75 80 86 87 90 100 110 120)
  endif()
  set(chosen "")
  foreach(architecture IN LISTS wanted)
    if(sm_${architecture} IN_LIST ARGN)
      list(APPEND chosen ${architecture}-real)
    endif()
  endforeach()
  string(REGEX REPLACE "-real$" "" chosen "${chosen}")
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()
