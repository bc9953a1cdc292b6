find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_STATIC STABLE_ABI NOMINSIZE NB_DOMAIN tputopo module.cpp argument.cpp slices.cpp plans.cpp meshes.cpp
                    checks.cpp platform.cpp config.cpp)
target_link_libraries(_core PRIVATE tputopo::toolkit)
set_target_properties(_core PROPERTIES UNITY_BUILD ${TPUTOPO_UNITY_BUILD})
if(TPUTOPO_HAS_STATIC_RUNTIME)
  # The module needs no libstdc++ of the right age, and shares no symbol with another module's libyaml.
  target_link_options(_core PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--gc-sections)
endif()

install(TARGETS _core LIBRARY DESTINATION tputopo COMPONENT python)
if(TPUTOPO_PYTHON_NOTICES)
  install(FILES ${TPUTOPO_PYTHON_NOTICES} DESTINATION ${SKBUILD_METADATA_DIR}/licenses COMPONENT python)
endif()
install(TARGETS tputopo_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
