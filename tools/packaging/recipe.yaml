# A conda package of the wheel that tools/package has made. It is not built from source here,
# because conda-forge has no inih. See docs/installing.md.
package:
  name: gpuprofile
  version: ${{ env.get("GPUPROFILE_VERSION") }}

source:
  - path: ../../LICENSE
  - path: ../../build-package/gpuprofile-${{ env.get("GPUPROFILE_VERSION") }}-py3-none-manylinux_2_28_x86_64.whl

build:
  number: 0
  script: python -m pip install --no-deps --no-index --no-compile *.whl
  python:
    version_independent: true
    entry_points:
      - gpuprofile = gpuprofile.__main__:main
  dynamic_linking:
    # Its files find each other by relative paths already.
    binary_relocation: false

requirements:
  host:
    - python
    - pip
  run:
    - python >=3.9
    - __glibc >=2.28
  ignore_run_exports:
    from_package:
      - python

tests:
  - script:
      - gpuprofile --version
      - python -c "import gpuprofile; gpuprofile.profile"

about:
  summary: "A flight recorder for CUDA programs: every kernel launch, and where the time went"
  license: Apache-2.0
  license_file: LICENSE
