# shellcheck shell=bash disable=SC2154
# Sourced by scripts/test. The steps that check what a release is made of.

crates=(toolcast-commit toolcast-manifest toolcast-schema toolcast-runtime toolcast-codegen toolcast-platform toolcast)

step_data() {
  need_ironfang
  need_postgres
  has faketime || system_install libfaketime faketime libfaketime
  node --test --test-timeout=300000 'interop/data/*.test.js'
}

step_deps() {
  need_rust
  need_program cargo-deny
  cargo-deny --locked check licenses sources

  local tree unwanted
  tree=$(cargo tree --locked --package toolcast-runtime --edges normal,build --all-features \
    --target all --prefix none --format '{p}')
  # Any crate of this workspace is shown with its path. The rest are databases, and YAML to Rust.
  unwanted=$(grep -vE '^toolcast-(runtime|manifest|schema) ' <<<"$tree" |
    grep -E ' \(/|sql|postgres|object_store|granit|saphyr|yaml|prettyplease|minijinja' | sort -u) || true
  [[ -z $unwanted ]] || die "the runtime must not depend on: $unwanted"
}

step_crates() {
  need_rust
  local publishable
  publishable=$(cargo metadata --locked --no-deps --format-version 1 | grep -o '"publish":null' | wc -l)
  ((publishable == ${#crates[@]})) || die "list each crate in \$crates, or mark it publish = false"
  forget_packaged_crates
  # A package lacks the workspace's profile, without which no compiled dependency would be reused.
  CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0 \
    cargo package --locked --allow-dirty "${crates[@]/#/--package=}"
  local crate
  for crate in "${crates[@]}"; do
    cmp LICENSE "$(target_folder)/package/$crate"-[0-9]*/LICENSE
  done
}

# Cargo takes a sibling's package for a registry's, and would reuse any earlier one of its version.
forget_packaged_crates() {
  local record unit
  rm -rf "${CARGO_HOME:-$HOME/.cargo}"/registry/{cache,src}/-*/toolcast-* "$(target_folder)/package"
  for record in "$(target_folder)"/debug/deps/toolcast*.d; do
    if grep -qs '/registry/src/-' "$record"; then
      unit=$(basename "$record" .d)
      rm "$record" && rm -f "${record%/*}/lib$unit".*
    fi
  done
}

step_install() {
  need_rust
  need_node_packages
  has git || system_install Git git git
  local archive
  archive=$(scripts/package dev)
  ARCHIVE=$archive CARGO_TARGET_DIR=$(target_folder) \
    node --test --test-timeout=1800000 interop/install/install.test.js
}

step_deploy() {
  need_program actionlint
  need_program docker-compose
  need_shellcheck
  actionlint .github/workflows/*.yml
  DATABASE_PASSWORD=x MASTER_KEY=x S3_SECRET=x docker-compose --file deploy/compose.yaml config --quiet
}
