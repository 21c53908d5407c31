# Set-up that the scripts share. It is sourced, with the checkout as the working folder.

OLDEST_PYTHON=3.11 NEWEST_PYTHON=3.15

say() { printf '%s\n' "$*" >&2; }
die() { say "${0##*/}: $*"; exit 1; }

# Installs Debian packages where that is possible without asking, and fails otherwise.
apt_install() {
  [[ $EUID -eq 0 ]] && command -v apt-get >/dev/null || return 1
  say "Installing $*"
  apt-get update -qq >&2 &&
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# need COMMAND PACKAGE
need() {
  command -v "$1" >/dev/null || apt_install "$2" || die "$1 is missing; install the package $2"
}

# find_python CANDIDATE...: prints the first that is new enough.
find_python() {
  local python
  for python in "$@"; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      command -v "$python"
      return
    fi
  done
  die "Python 3.11 or newer is needed, and none of these is: $*"
}

# get_python VERSION: prints the path of that very Python, which it takes from conda-forge if need be.
get_python() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/padseatd-python-$1
  "python$1" -c 'import sys; print(sys.executable)' 2>/dev/null && return
  if [[ ! -x $prefix/bin/python ]]; then
    command -v micromamba >/dev/null || die "python$1 is missing; install it, or micromamba to fetch it"
    say "Installing Python $1 in $prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "python=$1" >&2 || die "micromamba could not install Python $1"
  fi
  echo "$prefix/bin/python"
}

can_compile_for() {
  local headers
  headers=$("$1" -c 'import sysconfig; print(sysconfig.get_path("include"))')
  command -v cc >/dev/null && [[ -e $headers/Python.h ]]
}

# make_venv PYTHON FOLDER
make_venv() {
  "$1" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv ||
    die "$1 cannot make virtual environments; install the package python3-venv"
  [[ $(uname -m) == x86_64 ]] || can_compile_for "$1" || apt_install gcc libc6-dev python3-dev ||
    die "evdev has to be compiled on $(uname -m); install gcc and python3-dev, or use a package"
  "$1" -m venv --clear "$2"
}

# Makes $venv hold the checkout, with these extras. $PYTHON and $VENV choose another Python.
prepare_venv() {
  venv=${VENV:-.venv}
  local python stamp=$venv/.installed-${1:-run}
  cmp -s pyproject.toml "$stamp" && "$venv/bin/python" -c '' 2>/dev/null && return
  if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
    python=$(find_python "${PYTHON:-python3}" python3.{15,14,13,12,11})
    make_venv "$python" "$venv"
  fi
  say "Installing padseatd's dependencies in $venv"
  "$venv/bin/python" -m pip install --quiet --prefer-binary --editable ".${1:+[$1]}" >&2
  cp pyproject.toml "$stamp"
}
