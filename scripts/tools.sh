# shellcheck shell=bash
# Finds and installs what scripts/run and scripts/test need. Source it; it works on bash 3.2.

# Where servers from conda-forge go. As root, PostgreSQL runs as nobody, who cannot read root's home.
if [ "$(id -u)" -eq 0 ]; then
  conda_prefix=/opt/cacheguard-servers
else
  conda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/cacheguard-servers
fi
PATH=$PATH:$conda_prefix/bin

# The same choice as Maven's.
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

say() {
  printf '%s\n' "$@" >&2
}

fail() {
  say "$@"
  exit 1
}

have() {
  command -v "$1" >/dev/null 2>&1
}

require_build_tools() {
  have "$java" || fail "There is no $java. Install a JDK, 25 or newer, or correct JAVA_HOME."
  have mvn || fail "There is no mvn on the PATH. Install Maven, 3.10 or newer."

  local version
  version=$("$java" -version 2>&1 | sed -n 's/^[a-z]* version "\([^"]*\)".*/\1/p')
  is_at_least "$version" 25 0 ||
    fail "The version of $java is ${version:-unknown}. Install a JDK, 25 or newer, or correct JAVA_HOME."
  version=$(mvn -B --version 2>&1 | sed -n 's/.*Apache Maven \([0-9][0-9.]*\).*/\1/p')
  is_at_least "$version" 3 10 ||
    fail "The version of the mvn on the PATH is ${version:-unknown}. Install Maven, 3.10 or newer."
}

# is_at_least VERSION MAJOR MINOR
is_at_least() {
  local numbers='^([0-9]+)(\.([0-9]+))?'
  [[ $1 =~ $numbers ]] || return 1
  local major=${BASH_REMATCH[1]} minor=${BASH_REMATCH[3]:-0}
  ((major > $2 || (major == $2 && minor >= $3)))
}

have_redis() {
  have redis-server && have redis-cli
}

# Looks where the testkit's PostgresServer does.
have_postgres() {
  local program
  for program in postgres /usr/lib/postgresql/*/bin/postgres \
    {/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/opt/postgresql*/bin/postgres; do
    have "$program" && return 0
  done
  return 1
}

# Looks where the testkit's MariaDbServer does.
have_mariadb() {
  have mariadb-install-db && { have mariadbd || have /usr/sbin/mariadbd; }
}

# Looks where the console test's Browser does.
have_chromium() {
  local program
  for program in chromium chromium-browser google-chrome '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'; do
    have "$program" && return 0
  done
  return 1
}

require_redis() {
  have_redis || install_server Redis redis-server redis redis-server
  have_redis || fail "redis-server and redis-cli are still not on the PATH."
}

require_postgres() {
  have_postgres || install_server PostgreSQL postgresql postgresql@17 postgresql
  have_postgres || fail "postgres is still not on the PATH."
}

# conda-forge has no MariaDB server: its package of that name is a Python client.
require_mariadb() {
  have_mariadb || install_server MariaDB mariadb-server mariadb
  have_mariadb || fail "mariadbd and mariadb-install-db are still not on the PATH."
}

# The console is tested in a browser. conda-forge has no Chromium.
require_chromium() {
  have_chromium || install_server Chromium chromium google-chrome
  have chromedriver || install_server ChromeDriver chromium-driver chromedriver
  { have_chromium && have chromedriver; } || fail "chromium and chromedriver are still not on the PATH."
}

# install_server NAME APT_PACKAGE HOMEBREW_FORMULA [CONDA_PACKAGE]
# Asks for a sudo password only if there is no other way.
install_server() {
  local conda
  conda=$(type -P micromamba || type -P mamba || type -P conda || true)
  if have apt-get && [ "$(id -u)" -eq 0 ]; then
    install_with_apt "$1" "$2" env
  elif have apt-get && sudo -n true 2>/dev/null; then
    install_with_apt "$1" "$2" sudo
  elif have brew; then
    say "$1 is missing. Installing $3 with Homebrew."
    brew install "$3"
  elif [ -n "$conda" ] && [ -n "${4:-}" ]; then
    say "$1 is missing. Installing $4 from conda-forge into $conda_prefix."
    local action=create
    [ -d "$conda_prefix/conda-meta" ] && action=install
    "$conda" "$action" --yes --prefix "$conda_prefix" --override-channels --channel conda-forge "$4"
  elif have apt-get && have sudo; then
    install_with_apt "$1" "$2" sudo
  else
    fail "$1 is missing, and neither apt, Homebrew nor conda can install it here. Install it and put it on the PATH."
  fi
}

# install_with_apt NAME PACKAGE env|sudo
install_with_apt() {
  say "$1 is missing. Installing $2 with apt. If that starts a system service, CacheGuard does not use it."
  "$3" apt-get update -qq
  "$3" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$2"
}
