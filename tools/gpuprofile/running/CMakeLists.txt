gpuprofile_part(running PUBLIC cli PRIVATE model settings)

# The folder goes on the program's PYTHONPATH, so it holds nothing else. All of lib/gpuprofile is
# installed.
configure_file(sitecustomize.py "${PROJECT_BINARY_DIR}/lib/gpuprofile/operators/sitecustomize.py"
               COPYONLY)
