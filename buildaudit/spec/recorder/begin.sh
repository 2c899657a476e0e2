# shellcheck shell=sh
# Runs once in each run of rpmbuild, before its first script. It starts no program, and so reads no file.
# Each of these files becomes one line of the spec: end every statement with `;`.
n=0;
while [ -e "@STAMPS@$n" ]; do n=$((n + 1)); done;
{ true >"@STAMPS@$n"; } 2>/dev/null;
echo "@MARKER@ begin ;" >&2
