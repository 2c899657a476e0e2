# shellcheck shell=sh
# Runs when rpm has found the dependencies of the last package. What rpm reads from it must be empty.
exec 3>&2 >/dev/null 2>&1 </dev/null;
export LC_ALL=C PATH=/usr/bin:/bin:/usr/sbin:/sbin;
give_up() { echo "@MARKER@ problem $1 ;" >&3; exit 0; };
# A page that drops all between angle brackets must not drop the record after an open one.
echo "@MARKER@ follows >" >&3;
at="@STAMPS@";
work=;
trap 'rm -rf "$at"[0-9]* "$at"tick "$at"end "$work"' EXIT;
# What is read after the last stamp is read by the recorder. File times move in ticks, so it waits for one.
for name in tick end; do true >"$at$name" || give_up no-stamp; done;
n=0;
# shellcheck disable=SC3013
until [ "$at"end -nt "$at"tick ] || [ $((n += 1)) -gt 5000 ]; do true >"$at"end; done;
for tool in rpm awk xargs stat; do command -v $tool || give_up "no-tool $tool"; done;
work=$(mktemp -d "$at"workXXXXXX) || give_up no-stamp;
cd "$work" || give_up no-stamp;
stat -c %.9Y "$at"[0-9]* "$at"end >stamps || give_up no-stamp;
# The last line, `/.`, shows that the list is whole.
list() { rpm "$@" -qa --qf '%{INSTALLTID} %{NAME}\n[%{FILENAMES}\n]' >owners && grep -q ^/ owners && echo /. >>owners; };
# The rpm that filled the buildroot may keep its database elsewhere, or have left locks of another version.
list_copy() { rm -rf db && cp -RL "$1" db; rm -f db/__db*; list --dbpath "$PWD/db"; };
list || list_copy /usr/lib/sysimage/rpm || list_copy /var/lib/rpm || give_up no-database;
grep ^/ owners | xargs -d '\n' stat -c '%.9X %.9Z %d %i %s %A %n' >status;
[ $? -le 123 ] || give_up unfinished;
awk '@PROGRAM@' stamps status owners >&3 || give_up unfinished
