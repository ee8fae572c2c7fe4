# shellcheck shell=bash
# Builds and starts a command of the system-tests module. Source it after tools.sh.

tool_target=system-tests/target

# has_option OPTION ARGUMENT...
has_option() {
  local argument
  for argument in "${@:2}"; do
    [ "$argument" != "$1" ] || return 0
  done
  return 1
}

wants_help() {
  has_option --help "$@" || has_option -h "$@"
}

# Builds the service and the tests, unless the arguments can do with the last build.
prepare_tool() {
  if ! wants_help "$@"; then
    require_redis
    require_postgres
  fi
  if has_option --no-build "$@" || wants_help "$@"; then
    [ ! -f $tool_target/classpath ] || return 0
    say "There is no earlier build to use."
  fi
  require_build_tools
  say "Building the service and the system tests ..."
  mvn -B -q -DskipTests -pl system-tests -am package dependency:build-classpath -Dmdep.outputFile=target/classpath >&2
}

# exec_tool JVM_OPTION... CLASS ARGUMENT...
exec_tool() {
  exec "$java" -XX:+UseSerialGC -cp "$PWD/$tool_target/test-classes:$(cat $tool_target/classpath)" "$@"
}
