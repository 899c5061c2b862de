# shellcheck shell=bash
# What the scripts share. They source it.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# install_packages NAME... installs those of apt's packages that are missing.
install_packages() {
  local installed missing sudo=()
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here, so these are taken to be installed: $*" >&2
    return
  fi
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
  mapfile -t missing < <(printf '%s\n' "$@" | grep -vxFf <(echo "$installed"))
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  [ "$EUID" = 0 ] || sudo=(sudo)
  # One unreachable source of other software fails the update, and need not stop the installation.
  "${sudo[@]}" apt-get update -qq >&2 || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 || {
    echo "Could not install ${missing[*]}. Without root, see docs/building.md." >&2
    return 1
  }
}

install_build_packages() {
  local packages
  mapfile -t packages < <(grep '^[a-z]' "$root/scripts/packages.txt")
  install_packages "${packages[@]}"
}

# configure PRESET installs what is missing, and sets `build` to the preset's folder, configured.
configure() {
  install_build_packages
  build=$root/build-$1
  [ "$1" != default ] || build=$root/build
  [ -e "$build/build.ninja" ] || [ -e "$build/Makefile" ] || cmake -S "$root" --preset "$1" >&2
}

# compile TARGET... writes to standard error, since standard output belongs to the program that then runs.
compile() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" >&2
}

# conda_packages FOLDER SPEC... installs conda-forge's packages into build-tools/FOLDER, once.
conda_packages() {
  local folder=$root/build-tools/$1 conda
  shift
  [ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ] || return 0
  echo "Installing $* from conda-forge" >&2
  rm -rf "$folder"
  if conda=$(command -v micromamba || command -v mamba || command -v conda); then
    "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2 || return
  else
    "$root/scripts/conda_forge.py" "$folder" "$@" >&2 || return
  fi
  echo "$*" >"$folder/installed"
}
