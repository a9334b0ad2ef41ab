# What a wheel holds beside the library and the command: the Python module, every library that a bare
# system lacks, and the licences of all that is compiled in.
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/lib)
install(TARGETS _core DESTINATION .)
install(FILES $<TARGET_FILE_DIR:_core>/_core.pyi DESTINATION .)

find_program(PATCHELF patchelf REQUIRED)
set(bundled hwy::hwy TBB::tbb fmt::fmt utf8proc::utf8proc expat::expat minizip::minizip tiff::tiff)
list(TRANSFORM bundled REPLACE ".+" "\"$<TARGET_FILE:\\0>\"")
list(JOIN bundled " " bundled)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${Python_EXECUTABLE}\"
  \"${CMAKE_CURRENT_LIST_DIR}/bundle_libraries.py\" \"${PATCHELF}\" \"${CMAKE_NM}\"
  \"\${CMAKE_INSTALL_PREFIX}\" ${bundled})")

# kriga_licence(NAME PATTERN...) installs the files that match the first pattern that any does.
function(kriga_licence name)
  foreach(pattern IN LISTS ARGN)
    file(GLOB files LIST_DIRECTORIES false ${pattern})
    foreach(file IN LISTS files)
      file(REAL_PATH ${file} file)
      install(FILES ${file} DESTINATION licenses/${name})
    endforeach()
    if(files)
      return()
    endif()
  endforeach()
  message(WARNING "The licence of ${name} was not found, so this wheel is not fit to be passed on.")
endfunction()

set(fetched_names eigen3 hwy tbb fmt nlohmann_json nanoflann cli11 utf8proc expat minizip tiff stb)
set(debian_names libeigen3 libhwy libtbb libfmt nlohmann-json3 libnanoflann libcli11 libutf8proc
                 libexpat1 libminizip libtiff libstb)
foreach(name package IN ZIP_LISTS fetched_names debian_names)
  set(source ${FETCHCONTENT_BASE_DIR}/${name}-src)
  kriga_licence(${name} ${source}/LICENSE* ${source}/COPYING* /usr/share/doc/${package}-dev/copyright)
endforeach()
# Debian's notices for Highway and oneTBB only point to this text.
install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION licenses OPTIONAL)

kriga_licence(nanobind ${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE)
# nanobind's hash table has its licence at the head of its source, and nowhere else.
file(READ ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h header)
string(REGEX REPLACE "\\*/.*" "*/\n" notice "${header}")
file(WRITE ${PROJECT_BINARY_DIR}/robin_map/LICENSE "${notice}")
kriga_licence(robin_map ${PROJECT_BINARY_DIR}/robin_map/LICENSE)
