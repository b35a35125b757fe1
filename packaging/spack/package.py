"""The Spack recipe; docs/install.md tells how to use it."""

import os

from spack.package import depends_on, license, variant, version

try:
    from spack_repo.builtin.build_systems.cmake import CMakePackage
except ImportError:  # before Spack 1.0
    from spack.package import CMakePackage


class Remap(CMakePackage):  # type: ignore[misc]
    """MPI collectives that are fast wherever the launcher put the ranks."""

    url = f"file://{os.getcwd()}/remap-0.2.0.tar.gz"
    manual_download = True

    license("BSD-3-Clause")

    version("0.2.0")

    variant("shared", default=True, description="Build a shared library")
    variant("yaml", default=True, description="Read Slurm's topology.yaml")
    variant("fortran", default=True, description="Build the Fortran module")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi@3:")
    depends_on("hwloc@2:")
    depends_on("scotch@7:")
    depends_on("libyaml", when="+yaml")

    def cmake_args(self) -> list[str]:
        return [
            self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc),
            self.define("BUILD_TESTING", self.run_tests),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("REMAP_WITH_YAML", "yaml"),
            self.define_from_variant("REMAP_WITH_FORTRAN", "fortran"),
        ]
