# shellcheck shell=bash disable=SC2154
# Sourced after install.sh and postgres.sh, whose variables it reads. Runs the scenarios in interop/replicas.

# The tests load this build's stream module by its path, so an nginx on the path will not do.
need_nginx() {
  [[ -x $tools/nginx/sbin/nginx ]] && return
  has micromamba || die "the tests need conda-forge's nginx in $tools/nginx, or micromamba to fetch it"
  conda_install nginx nginx
}

need_seaweedfs() {
  [[ -x $tools/seaweedfs/bin/weed ]] && return
  has micromamba || die "the tests need SeaweedFS as $tools/seaweedfs/bin/weed, or micromamba to fetch it"
  conda_install seaweedfs seaweedfs=4.18
}

# $1 is `quick` or `full`. The rest are options for Node's test runner.
run_scenarios() {
  need_rust
  need_node_packages
  need_chromium
  need_headless_chromium
  need_nginx
  need_seaweedfs
  has pgrep || system_install pgrep procps procps-ng
  # With --all-targets, features resolve as for `cargo test`, so nothing is compiled twice.
  cargo build --locked --workspace --all-targets
  # The scenarios stop and restart the database, so it is never one that was given.
  unset TOOLCAST_TEST_POSTGRES
  need_postgres
  local files=("$root"/interop/replicas/*.test.js)
  if [[ $1 == full ]]; then files+=("$root"/interop/replicas/slow/*.test.js); fi
  REPLICAS_SIZE=$1 REPLICAS_PGDATA=$cluster/data \
    node --test --test-concurrency=1 --test-timeout=900000 "${@:2}" "${files[@]}"
}
