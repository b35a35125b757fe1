# What the scripts share. Sourcing it moves to the top of the project.
# shellcheck shell=bash

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Open MPI refuses root, and more ranks than cores, unless told otherwise. Other MPIs ignore these.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

say() { printf '\n== %s\n' "$*"; }
die() { echo "${0##*/}: $*" >&2; exit 1; }

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local log
  log=$("$@" 2>&1) || { echo "$log" >&2; return 1; }
}

# openmpi PROGRAM: Debian's name for Open MPI's mpicc or mpiexec, or elsewhere the site's own.
openmpi() { command -v "$1.openmpi" || command -v "$1" || die "$1 is not on the PATH"; }

# need_packages GROUP...: installs what is missing of those groups in scripts/packages. Where it
# cannot, it lists them and goes on, since they may be there by other means.
need_packages() {
  local group package missing=() sudo=()
  while read -r group package; do
    [[ $group && " $* " == *" $group "* ]] || continue
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done <scripts/packages
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || sudo=(sudo)
  if command -v apt-get >/dev/null && say "Installing ${missing[*]}" &&
    quietly "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive sh -c \
      'apt-get update; apt-get install -y --no-install-recommends "$@"' sh "${missing[@]}"; then
    return 0
  fi
  echo "Cannot install packages here. These, by their Debian names, are needed: ${missing[*]}" >&2
}

# need_conda NAME PACKAGE...: installs those of conda-forge in build/conda/NAME, unless they are there.
need_conda() {
  local prefix=$PWD/build/conda/$1
  [[ ! -d $prefix/conda-meta ]] || return 0
  command -v micromamba >/dev/null || die "install micromamba, which fetches ${*:2}"
  quietly micromamba create -y -p "$prefix" -c conda-forge "${@:2}"
}

# configure FOLDER CMAKE-OPTION...
configure() {
  local folder=$1 generator=()
  shift
  [[ -e $folder/CMakeCache.txt ]] || ! command -v ninja >/dev/null || generator=(-G Ninja)
  quietly cmake -S . -B "$folder" "${generator[@]}" "$@"
}

# compile FOLDER [TARGET]
compile() { quietly cmake --build "$1" -j "$(nproc)" ${2:+--target "$2"}; }

# The optimised build, as it is packaged, which the demo and the tests share.
# shellcheck disable=SC2120 # the options are optional
configure_release() {
  configure build/openmpi -DMPI_C_COMPILER="$(openmpi mpicc)" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_INSTALL_PREFIX=/usr "$@"
}
