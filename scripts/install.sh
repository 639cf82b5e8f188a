# shellcheck shell=bash
# Sourced by the other scripts. Each `need_*` function installs one thing, unless it is there.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools
node_major=24

say() { printf '==> %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2 && exit 1; }
has() { command -v "$1" >/dev/null; }
target_folder() { realpath -m "${CARGO_TARGET_DIR:-$root/target}"; }

# Whether the first version that the command prints is $1 or later.
version_is_at_least() {
  local wanted=$1 found
  found=$("${@:2}" 2>/dev/null | grep -oE '[0-9]+(\.[0-9]+)+' | head -n 1) || return
  [[ $(printf '%s\n' "$wanted" "$found" | sort -V | head -n 1) == "$wanted" ]]
}

make_tools_folder() {
  mkdir -p "$tools"
  echo '*' >"$tools/.gitignore"
}

# Installs $1 with the system's package manager. $2 is its Debian package, $3 its Fedora one.
system_install() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  has apt-get || has dnf || die "$1 is missing; install it and run this again"
  if ((EUID != 0)); then
    has sudo || die "$1 is missing, and installing it needs root; install it and run this again"
    as_root=(sudo "${as_root[@]}")
  fi
  say "Installing $1"
  if has apt-get; then
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -qq -y "$2"
  else
    "${as_root[@]}" dnf install -q -y "$3"
  fi >&2
}

# Installs the conda-forge package $2 in .tools/$1.
conda_install() {
  say "Installing $2 in $tools/$1"
  make_tools_folder
  micromamba create --quiet --yes --prefix "$tools/$1" --override-channels -c conda-forge "$2" >&2
}

# Runs a command unless it has already succeeded with the file $1 as it is now. $2 keeps the copy.
when_changed() {
  cmp -s "$1" "$2" && return
  say "Installing ${1#"$root"/}"
  "${@:3}" >&2
  cp "$1" "$2"
}

need_rust() {
  local wanted
  wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
  has cc || system_install "a C compiler" build-essential gcc
  version_is_at_least "$wanted" cargo --version && return
  PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
  version_is_at_least "$wanted" cargo --version && return
  say "Installing Rust $wanted"
  if has rustup; then
    rustup toolchain install --profile minimal "$wanted" >&2
  else
    has curl || system_install curl curl curl
    curl --proto '=https' --tlsv1.2 -fsS https://sh.rustup.rs |
      sh -s -- -y --no-modify-path --profile minimal --default-toolchain "$wanted" >&2
  fi
  export RUSTUP_TOOLCHAIN=$wanted
}

# $1 is the cargo subcommand, and $2 the component that has it.
need_rust_component() {
  need_rust
  cargo "$1" --version &>/dev/null && return
  has rustup || die "$2 is missing; install it from where your Rust came from"
  rustup component add "$2"
}

need_node_packages() {
  PATH=$root/interop/node_modules/.bin:$tools/node/bin:$PATH
  if ! version_is_at_least "$node_major" node --version; then
    has micromamba ||
      die "the tests need Node.js $node_major or later; install it, or micromamba to fetch it"
    conda_install node "nodejs=$node_major"
    hash -r
  fi
  when_changed "$root/interop/package-lock.json" "$root/interop/node_modules/.installed" \
    npm ci --prefix "$root/interop" --loglevel error
}

need_python_packages() {
  local is_usable='import ensurepip, sys; assert sys.version_info >= (3, 11)'
  if ! "$tools/venv/bin/pip" --version &>/dev/null; then
    python3 -c "$is_usable" &>/dev/null || system_install Python python3-venv python3
    python3 -c "$is_usable" &>/dev/null || die "the tests need Python 3.11 or later as python3"
    make_tools_folder
    python3 -m venv --clear "$tools/venv"
  fi
  PATH=$tools/venv/bin:$PATH
  when_changed "$root/interop/requirements.txt" "$tools/venv/.installed" \
    pip install --quiet --disable-pip-version-check -r "$root/interop/requirements.txt"
}

need_chromium() {
  has chromium || has chromium-browser || system_install Chromium chromium chromium
}

# The tests name tools from this version's description, so a Gitea on the path will not do.
need_gitea() {
  local version=1.25.5
  has git || system_install Git git git
  [[ $("$tools/gitea/bin/gitea" --version 2>/dev/null) == *" $version "* ]] && return
  has micromamba ||
    die "the tests need Gitea $version as $tools/gitea/bin/gitea, or micromamba to fetch it"
  conda_install gitea "gitea=$version"
}

need_shellcheck() {
  PATH=$PATH:$tools/shellcheck/bin
  if has shellcheck; then
    return
  elif has micromamba; then
    conda_install shellcheck shellcheck
  else
    system_install ShellCheck shellcheck ShellCheck
  fi
}

# Renders are faster in Chromium's headless shell. Where none is packaged, the full browser does.
need_headless_chromium() {
  if has chromium-headless-shell || has chrome-headless-shell; then
    return
  elif apt-cache show chromium-headless-shell &>/dev/null; then
    system_install "Chromium's headless shell" chromium-headless-shell chromium
  else
    need_chromium
  fi
}

need_ffmpeg() {
  has ffmpeg || system_install ffmpeg ffmpeg ffmpeg
}

# Captions are set in DejaVu Sans. The rest stand in for the fonts that pages usually ask for.
need_fonts() {
  has fc-list || system_install Fontconfig fontconfig fontconfig
  fc-list -q "DejaVu Sans" || system_install "the DejaVu fonts" fonts-dejavu-core dejavu-sans-fonts
  fc-list -q "Liberation Sans" || system_install "the Liberation fonts" fonts-liberation liberation-fonts
  fc-list -q :charset=1f642:color=true ||
    system_install "an emoji font" fonts-noto-color-emoji google-noto-color-emoji-fonts
  fc-list -q :lang=zh-cn ||
    system_install "a font for Chinese, Japanese and Korean" fonts-wqy-microhei wqy-microhei-fonts
}

need_python_manual() {
  [[ -f /usr/share/doc/python3/html/index.html || -f /usr/share/doc/python3-docs/html/index.html ]] ||
    system_install "Python's manual" python3-doc python3-docs
}

# Debian's package would also start a server, so it is only unpacked. Later ones split it in two.
need_promtool() {
  PATH=$PATH:$tools/promtool/usr/bin
  has promtool && return
  make_tools_folder
  mkdir -p "$tools/promtool"
  (cd "$tools/promtool" && { apt-get download -qq promtool || apt-get download -qq prometheus; } &&
    dpkg-deb -x ./*.deb . && rm ./*.deb) 2>/dev/null ||
    system_install promtool prometheus golang-github-prometheus
}

need_poppler() {
  has pdftotext || system_install Poppler poppler-utils poppler-utils
}

# Puts the program $1, whose conda-forge package has its name, on the path.
need_program() {
  PATH=$tools/$1/bin:$PATH
  has "$1" && return
  has micromamba || die "the tests need $1; install it, or micromamba to fetch it"
  conda_install "$1" "$1"
}

# A debug build, with all that its products and a Node.js test of them use.
need_ironfang() {
  need_rust
  need_node_packages
  need_headless_chromium
  need_ffmpeg
  need_fonts
  # With --all-targets, features resolve as for `cargo test`, so nothing is compiled twice.
  cargo build --locked --workspace --all-targets
}
