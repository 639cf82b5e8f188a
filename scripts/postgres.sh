# shellcheck shell=bash
# Sourced after install.sh. A throw-away PostgreSQL cluster for the store's tests.

# Debian keeps the server's programs off the path.
find_postgres() {
  local folder
  for folder in /usr/lib/postgresql/*/bin; do
    if [[ -x $folder/initdb ]]; then PATH=$folder:$PATH; fi
  done
  has initdb
}

# Runs a command in the cluster's folder. PostgreSQL refuses to run as root.
as_postgres() {
  local as_owner=()
  if ((EUID == 0)); then as_owner=(runuser -u postgres --); fi
  (cd "$cluster" && "${as_owner[@]}" "$(command -v "$1")" "${@:2}")
}

stop_postgres() {
  as_postgres pg_ctl stop --silent --pgdata data --mode immediate 2>/dev/null || true
  rm -rf "$cluster"
}

# Exports TOOLCAST_TEST_POSTGRES, unless it is set. The cluster goes when this shell exits.
need_postgres() {
  [[ -z ${TOOLCAST_TEST_POSTGRES-} ]] || return 0
  if ! find_postgres; then
    system_install PostgreSQL postgresql postgresql-server
    find_postgres || die "PostgreSQL's initdb is not on the path"
  fi
  local password port
  password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  cluster=$(mktemp -d /tmp/toolcast-postgres.XXXXXX)
  trap stop_postgres EXIT
  echo "$password" >"$cluster/password"
  if ((EUID == 0)); then chown -R postgres "$cluster"; fi
  as_postgres initdb --pgdata data --username toolcast --pwfile password --auth password \
    --encoding UTF8 --no-locale --no-sync >/dev/null
  # PostgreSQL cannot choose a port itself. These are below the range that the system hands out.
  for _ in 1 2 3 4 5; do
    port=$((20000 + RANDOM % 10000))
    if as_postgres pg_ctl start --silent --pgdata data --log log \
      --options "-F -h 127.0.0.1 -p $port -k '' -N 500"; then
      export TOOLCAST_TEST_POSTGRES=postgres://toolcast:$password@127.0.0.1:$port/postgres
      return
    fi
  done
  die "PostgreSQL did not start: $(tail -n 3 "$cluster/log")"
}
