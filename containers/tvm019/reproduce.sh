#!/bin/bash
# Rebuilds one RPM build with the packages that it had. Written by buildaudit; see README.md.
# shellcheck disable=SC2016  # Settings are quoted so that nothing in them expands.
set -euo pipefail
shopt -s nullglob
umask 022

name='tvm019'
engine='podman'
image='quay.io/centos/centos:stream10'
arch='aarch64'
native_hosts=('aarch64')
qemu='aarch64'
network='on'
pinned_only='yes'
timeout_seconds='180000'
original_time='37 min 13 s'
installed_mib='5843'
download_mib='1947'
local_repos=()
git_repo='https://copr-dist-git.fedorainfracloud.org/git/rezso/ML/tvm019'
git_commit='d118a836699ab6b48082ee8221727c721343fc99'
lookaside='https://copr-dist-git.fedorainfracloud.org/repo/pkgs/rezso/ML/tvm019'
srpm_url=''

usage() {
    cat <<'END'
usage: reproduce.sh [OPTION]... [STAGE]... [-- COMMAND...]

stages (default: the first five):
  check      look for the engine, disk space and emulation
  sources    fetch the sources and verify their checksums
  fetch      download the packages and verify their checksums and signatures
  buildroot  install them
  build      run rpmbuild, and leave the RPMs and the logs in results/
  keys       get the repos' signing keys, which fetch also does
  shell      open a shell in the buildroot, or run COMMAND there
  clean      remove the buildroot and the build tree

options:
  --engine podman|mock
  --image REF      podman's bootstrap image, with rpm and dnf
  --srpm FILE      build this instead of the recorded sources
  --spec FILE      use this spec instead of the one among the sources
  --packages FILE  install exactly these NEVRAs instead of packages.txt
  --erase PACKAGE  erase it from the new buildroot, whatever needs it; may be repeated
  --check-only     check for the stages named, and run none
  --requirements   stop the build after %generate_buildrequires
  --as-root        the shell is root's
  --work DIR       default: work/ in the kit
  --results DIR    default: results/ in the kit
  --status FILE    for programs: append messages to FILE instead of printing them, each as a key, a tab
                   and a value. Keys: phase, section, warning, error, hint, failed, failed-stage

exit status: 0 done; 1 the buildroot or the build failed; 2 could not run
END
}

kit=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)

# With a status file, messages go there as KEY, a tab and VALUE. Without one, this returns 1.
record() { [[ -n $status_file ]] && printf '%s\t%s\n' "$1" "${2//$'\n'/ }" >>"$status_file"; }
tell() { record "$1" "$2" || printf '%s: %s\n' "$1" "$2" >&2; }
phase() { record phase "$1" || printf '==> %s\n' "$1" >&2; }

fail() {
    tell error "$1"
    tell hint "$2"
    exit 2
}

download() {
    curl --fail --silent --show-error --location --globoff --retry 3 --connect-timeout 30 \
        --proto '=http,https' --proto-redir '=http,https' --output "$2.partial" --url "$1" &&
        mv -- "$2.partial" "$2"
}

# usage: set_aside PATH BEFORE AFTER. The new path, $aside, has the first free number between those two.
set_aside() {
    local number=0
    while aside=$2$((++number))$3 && [[ -e $aside ]]; do :; done
    mv -- "$1" "$aside"
}

work=$kit/work
results=$kit/results
package_list=$kit/packages.txt
srpm=
spec=
source_folder=$kit/downloads/'d118a836699ab6b48082ee8221727c721343fc99'
status_file=
as_root=no
check_only=no
last_step=-ba
erased=()
stages=()
command=()

# usage: stage_failed STAGE REASON. The buildroot or the build failed, and the kit itself did not.
stage_failed() {
    tell failed "$2"
    record failed-stage "$1" || printf 'logs: %s\nshell: %q shell\n' "$results" "$kit/reproduce.sh" >&2
    exit 1
}

# usage: engine_failed LOG MESSAGE
engine_failed() {
    tail -n 5 -- "$results/$1" | cat -v >&2
    fail "$2" "The whole output is in $results/$1."
}

wants() { [[ " ${stages[*]} " == *" $1 "* ]]; }
need() { command -v "$1" >/dev/null || fail "$1 is not installed" "Install the package ${2:-$1}."; }

# An earlier run's results are kept, as results.1, results.2 and so on.
new_results() {
    if [[ -d $results && -n $(ls -A -- "$results") ]]; then set_aside "$results" "$results." ''; fi
    mkdir -p -- "$results"
}

# ---- Before starting. Nothing here changes the host.

is_native() { [[ " ${native_hosts[*]} " == *" $(uname -m) "* ]]; }

check_emulation() {
    local entry entries folders problem="this host has no binfmt entry that runs $arch programs"
    local fix="Install qemu-user-static, then run: sudo systemctl restart systemd-binfmt"
    is_native && return
    # Entries have any name, and a namespace may have mounted its own somewhere else.
    mapfile -t folders < <(awk '$3 == "binfmt_misc" { print $2 }' /proc/self/mounts)
    mapfile -t entries < <(grep -rlsE "^interpreter .*[/-]$qemu(-|\$)" /proc/sys/fs/binfmt_misc/ "${folders[@]}" || true)
    for entry in "${entries[@]}"; do
        grep -qsx enabled "$entry" || continue
        # Without the F flag the kernel looks for qemu inside the buildroot.
        if grep -q '^flags:.*F' "$entry"; then
            tell warning "$arch is emulated, which makes compiling about 15 times slower${original_time:+; the original took $original_time}"
            return
        fi
        problem="$entry lacks the F flag, so $arch programs cannot run in a container"
    done
    if wants build; then fail "$problem" "$fix"; fi
    wants buildroot || return 0
    tell warning "$problem, so no scriptlet and no build can run. $fix"
}

check_space() {
    local place=$work needed=$installed_mib free fetched
    [[ $engine == mock && -d /var/lib/mock ]] && place=/var/lib/mock
    # An earlier buildroot makes way for the new one.
    [[ -d $work/buildroot ]] && needed=0
    fetched=$(du -sm -- "$kit/packages" 2>/dev/null | cut -f1) || true
    ((download_mib > ${fetched:=0})) && needed=$((needed + download_mib - fetched))
    free=$(df -Pm -- "$place" | awk 'NR == 2 { print $4 }')
    ((free >= needed)) || fail "the packages need about $needed MiB, and $place has $free MiB free" \
        "Free some space, or put the kit on a larger file system. The build itself needs more."
}

stage_check() {
    local folder
    in_engine check
    check_emulation
    check_space
    for folder in "${local_repos[@]}"; do
        [[ -d $folder ]] || fail "the repo $folder is no folder" "Check the path."
    done
    if wants build && ! has_sources; then no_sources; fi
}

# ---- Sources: an SRPM, or a folder with a spec.

has_sources() { [[ -n $srpm$source_folder ]]; }
no_sources() { fail "the log does not say where the sources are" "Give the build's source RPM with --srpm FILE."; }

fetch_source() {
    need curl
    phase "fetching $1"
    download "$@"
}

check_out() {
    local clone=$source_folder.git
    need git
    phase "cloning $git_repo at $git_commit"
    export GIT_ALLOW_PROTOCOL=http:https GIT_TERMINAL_PROMPT=0
    rm -rf -- "$clone" "$source_folder.partial"
    mkdir -p -- "$source_folder.partial"
    git clone --quiet --bare -- "$git_repo" "$clone" ||
        fail "cannot clone $git_repo" "If the project is gone, give the build's source RPM with --srpm FILE."
    # A link could point at a file of this host, so links are checked out as text.
    git -C "$source_folder.partial" -c core.symlinks=false -c core.autocrlf=false --git-dir="$clone" \
        --work-tree=. checkout --quiet --force "$git_commit" -- . ||
        fail "$git_repo has no commit $git_commit" "Give the build's source RPM with --srpm FILE."
    rm -rf -- "$clone"
    mv -- "$source_folder.partial" "$source_folder"
}

is_rpm() { [[ -f $1 && $(od -An -tx1 -N4 -- "$1") == ' ed ab ee db' ]]; }
has_checksum() { [[ -f $1 && $("$2sum" <"$1") == "$3 "* ]]; }

fetch_lookaside() {
    local line file kind sum path lines=()
    local tagged='^(MD5|SHA1|SHA256|SHA512) \((.+)\) = ([0-9a-f]+)$' untagged='^([0-9a-f]{32}) [ *]?(.+)$'
    [[ -f $source_folder/sources ]] && mapfile -t lines <"$source_folder/sources"
    for line in "${lines[@]%$'\r'}"; do
        if [[ $line =~ $tagged ]]; then
            kind=${BASH_REMATCH[1],,} file=${BASH_REMATCH[2]} sum=${BASH_REMATCH[3]}
        elif [[ $line =~ $untagged ]]; then
            kind=md5 file=${BASH_REMATCH[2]} sum=${BASH_REMATCH[1]}
        elif [[ $line != *[![:space:]]* || $line == '#'* ]]; then
            continue
        else
            file=
        fi
        [[ -n $file && $file != [.-]* && $file != */* && $file != *[[:cntrl:]]* ]] ||
            fail "dist-git's sources file has a line that is no checksum and file name: ${line@Q}" \
                "Give the build's source RPM with --srpm FILE."
        has_checksum "$source_folder/$file" "$kind" "$sum" && continue
        path=${file//%/%25} path=${path// /%20} path=${path//'#'/%23} path=${path//'?'/%3F}
        if [[ -e $source_folder/$file ]]; then
            mkdir -p -- "$kit/downloads/set-aside"
            set_aside "$source_folder/$file" "$kit/downloads/set-aside/$file.~" '~'
            tell warning "$file does not have the recorded checksum, and is now $aside"
        fi
        fetch_source "$lookaside/$path/$kind/$sum/$path" "$source_folder/$file" ||
            fail "the lookaside cache does not give $file" "Give the build's source RPM with --srpm FILE."
        if ! has_checksum "$source_folder/$file" "$kind" "$sum"; then
            rm -f -- "$source_folder/$file"
            fail "$file from the lookaside cache does not have the recorded $kind checksum" \
                "It was damaged or replaced. Try again, or give --srpm FILE."
        fi
    done
}

stage_sources() {
    if [[ -n $git_repo$lookaside ]]; then
        [[ -z $git_repo || -d $source_folder ]] || check_out
        fetch_lookaside
    elif [[ -n $srpm_url ]] && ! is_rpm "$srpm"; then
        mkdir -p -- "${srpm%/*}"
        fetch_source "$srpm_url" "$srpm" || fail "cannot fetch $srpm_url" "Give a copy of it with --srpm FILE."
        if ! is_rpm "$srpm"; then
            rm -- "$srpm"
            fail "$srpm_url is no RPM" "The server may want you to sign in. Try again, or give --srpm FILE."
        fi
    fi
}

# Makes sure that the sources are here, and sets $spec unless an SRPM holds it.
require_sources() {
    has_sources || no_sources
    [[ -e ${srpm:-$source_folder} ]] || fail "${srpm:-$source_folder} is missing" "Run the stage sources first."
    if [[ -z $srpm$spec ]]; then
        local specs=("$source_folder"/*.spec)
        [[ -f $source_folder/$name.spec ]] && specs=("$source_folder/$name.spec")
        ((${#specs[@]} == 1)) || fail "the sources hold ${#specs[@]} specs" "Name one with --spec FILE."
        spec=${specs[0]}
    fi
    [[ -z $spec || (-f $spec && ${spec##*/} =~ ^[[:alnum:]_][[:alnum:]._+~^-]*$) ]] ||
        fail "cannot use the spec ${spec@Q}" "Give --spec a file with a plain name."
    if [[ -n $spec ]] && grep -qE '^Release:.*%\{?\??autorelease' "$spec" && ! grep -q 'Set by rpmautospec' "$spec"; then
        tell warning "nothing here expands %autorelease, so the release will be 1. The build's SRPM has it expanded; see --srpm."
    fi
}

# ---- podman: rpm in the bootstrap image fills a folder, and the build runs with that folder as its root.

builder=1000:135
client=

# A rootless container's files belong to ids that only podman's user namespace can act for.
as_owner() { if ((EUID == 0)); then "$@"; else podman unshare "$@"; fi; }

# podman gets its own session, so that an interruption reaches stop_container and not a half-made container.
container() {
    local status=0 container_name=buildaudit-$$-$RANDOM
    echo "$container_name" >"$work/container"
    setsid podman --log-level error run --rm --name "$container_name" --log-driver none --security-opt label=disable "$@" 9>&- &
    client=$!
    wait "$client" || status=$?
    client=
    rm -f -- "$work/container"
    return "$status"
}

remove_container() {
    [[ -f $work/container ]] || return 0
    podman rm --force --time 0 -- "$(<"$work/container")" >/dev/null 2>&1 || true
}

stop_container() {
    while [[ -n $client ]] && kill -0 "$client" 2>/dev/null; do remove_container && sleep 0.1; done
    rm -f -- "$work/container"
}

# usage: in_bootstrap NETWORK MOUNT... -- STEP...
in_bootstrap() {
    local part options=(--network "$1" --pull never --user 0 --cap-add SYS_CHROOT --entrypoint bash)
    shift
    for part in buildroot.sh dnf.conf macros signed.txt keys; do
        options+=(--volume "$kit/$part:/kit/$part:ro")
    done
    for part in "${local_repos[@]}"; do options+=(--volume "$part:$part:ro"); done
    [[ -z $status_file ]] || options+=(--volume "$status_file:/kit/status" --env STATUS_FILE=/kit/status)
    while [[ $1 != -- ]]; do
        options+=(--volume "$1")
        shift
    done
    container "${options[@]}" --volume "$package_list:/kit/packages.txt:ro" "$image" /kit/buildroot.sh "${@:2}"
}

# Runs steps of buildroot.sh on the buildroot, and lists what it then holds.
change_buildroot() {
    local device status=0 mounts=("$work/buildroot:/buildroot" "$kit/packages:/kit/packages:ro")
    mounts+=("$work/builddir:/builddir:ro" "$work/report:/report")
    [[ $1 == host ]] && mounts+=("$work/cache:/buildroot/var/cache/kit")
    for device in null zero random urandom; do mounts+=("/dev/$device:/buildroot/dev/$device"); done
    rm -f -- "$work/report/installed"
    in_bootstrap "$1" "${mounts[@]}" -- "${@:2}" >>"$results/root.log" 2>&1 || status=$?
    # With 2, buildroot.sh has said what is wrong.
    ((status != 2)) || { tail -n 2 -- "$results/root.log" | cat -v >&2 && exit 2; }
    ((status < 2)) || engine_failed root.log "podman could not run $image"
    echo "Child return code was: $status" >>"$results/root.log"
    if [[ -f $work/report/installed && ! -L $work/report/installed ]]; then
        cp -- "$work/report/installed" "$results/installed_pkgs.log"
    fi
    return "$status"
}

# Sets $sandbox to podman's options for the buildroot.
describe_sandbox() {
    [[ -d $work/buildroot ]] || fail "there is no buildroot in $work" "Run the stage buildroot first."
    sandbox=(--volume "$work/builddir:/builddir" --workdir /builddir --hostname mock --shm-size 2g --pids-limit -1)
    sandbox+=(--env HOME=/builddir --env LANG=C.UTF-8 --env SHELL=/bin/bash --env PATH=/usr/bin:/bin:/usr/sbin:/sbin)
    [[ $as_root == yes ]] || sandbox+=(--user "$builder" --cap-drop all --security-opt no-new-privileges)
    [[ $network == on ]] || sandbox+=(--network none --http-proxy=false)
    [[ $qemu == i386 ]] && sandbox+=(--personality LINUX32)
    sandbox+=(--rootfs "$work/buildroot")
}

show_sections() {
    local section
    sed -u -n 's/^Executing(\(%[a-z_]*\)).*/\1/p' |
        while read -r section; do record section "$section" || phase "$section"; done
}

begin_log() { [[ -s $results/$1 ]] || echo "Rebuilt by a buildaudit kit" >"$results/$1"; }

# Runs one step of rpmbuild.sh. Emulation is slower than what the original's time limit allowed for.
run_rpmbuild() {
    local status=0 limit=0 started=$SECONDS log logger
    is_native && limit=$timeout_seconds
    describe_sandbox
    begin_log build.log
    echo "Executing command: rpmbuild $1" >>"$results/build.log"
    exec {log}> >(tee -a -- "$results/build.log" | show_sections)
    logger=$!
    container --timeout "$limit" "${sandbox[@]}" bash --login /builddir/rpmbuild.sh "$1" >&"$log" 2>&1 || status=$?
    exec {log}>&-
    wait "$logger"
    if ((status != 0 && limit > 0 && SECONDS - started >= limit)); then
        echo "Timeout($limit) expired for command: rpmbuild" >>"$results/build.log"
    elif ((status >= 125 && status <= 127)); then
        engine_failed build.log "podman could not run bash and rpmbuild in the buildroot"
    fi
    echo "Child return code was: $status" >>"$results/build.log"
    return "$status"
}

# Runs a command between the two lines that mock writes to state.log.
in_state() {
    local status=0
    begin_log state.log
    echo "$(date '+%F %T,%3N') - Start: $1" >>"$results/state.log"
    "${@:2}" || status=$?
    echo "$(date '+%F %T,%3N') - Finish: $1" >>"$results/state.log"
    return "$status"
}

new_build_tree() {
    local tree=$work/builddir
    as_owner rm -rf -- "$tree"
    mkdir -p -- "$tree"/build/{BUILD,BUILDROOT,RPMS,SOURCES,SPECS,SRPMS,originals}
    cp -- "$kit/macros" "$tree/.rpmmacros"
    cp -- "$kit/rpmbuild.sh" "$tree/"
    [[ -z $spec ]] || cp -p -- "$spec" "$tree/build/originals/"
    if [[ -n $srpm ]]; then
        cp -- "$srpm" "$tree/build/source.src.rpm"
    elif [[ -d $source_folder ]]; then
        cp -RP --preserve=mode,timestamps -- "$source_folder/." "$tree/build/SOURCES/"
    fi
    chmod -R u+rwX -- "$tree"
    as_owner chown -hR "$builder" -- "$tree"
}

# Each round can install a tool that asks for more, so this goes on until nothing changes.
install_dynamic_requirements() {
    local before round
    for round in {1..10}; do
        run_rpmbuild -br || return
        [[ -n $(as_owner find "$work/builddir" -maxdepth 3 -type f -path '*/build/SRPMS/*.buildreqs.nosrc.rpm') ]] || return 0
        phase "installing dynamic BuildRequires, round $round"
        before=$(cksum <"$results/installed_pkgs.log")
        change_buildroot host dynamic || return
        [[ $(cksum <"$results/installed_pkgs.log") != "$before" ]] || return 0
    done
}

podman_check() {
    local problem
    need podman
    [[ -n $image ]] || fail "no bootstrap image is known for this chroot" \
        "Give --image an image that has rpm and dnf, such as registry.fedoraproject.org/fedora:latest."
    [[ $kit$work != *:* ]] || fail "podman cannot mount a path with a colon: $kit" "Use another folder."
    problem=$(as_owner chown "$builder" "$work/lock" 2>&1 && as_owner chown 0:0 "$work/lock" 2>&1) ||
        fail "podman cannot give files to a second user: $problem" \
            "Rootless podman needs a range for you in /etc/subuid and /etc/subgid; see subuid(5)."
}

podman_fetch() {
    local status=0
    if ! podman image exists "$image"; then
        phase "pulling $image"
        podman pull --quiet "$image" >/dev/null || fail "cannot pull $image" "Give another with --image."
    fi
    if [[ -n $(on_host missing) ]]; then
        in_bootstrap host "$kit/packages:/kit/packages" -- download || status=$?
    fi
    ((status)) || in_bootstrap none "$kit/packages:/kit/packages:ro" -- verify || status=$?
    ((status < 125)) || fail "podman could not run $image" "The image needs bash, rpm and dnf."
    ((status == 0)) || exit 2
}

podman_buildroot() {
    if [[ $pinned_only == no ]] && has_sources; then require_sources; fi
    new_results
    as_owner rm -rf -- "$work/buildroot"
    mkdir -p -- "$work"/{buildroot,builddir,cache,report}
    if [[ $pinned_only == yes ]]; then
        phase "installing $(count_packages) packages"
        in_state 'chroot init' change_buildroot none install ||
            stage_failed buildroot "rpm refused the packages:$(grep -m1 -A2 '^error' "$results/root.log" | cat -v | tr -s '\n\t ' ' ' | sed 's/^error://')"
    else
        begin_log root.log
        phase "installing $(count_packages) pinned packages, and what they lack from the repos"
        in_state 'chroot init' change_buildroot host resolve || stage_failed buildroot "dnf refused the packages"
    fi
    if grep -q 'scriptlet failed' "$results/root.log"; then tell warning "a scriptlet failed; see $results/root.log"; fi
    if [[ $pinned_only == no ]] && has_sources; then
        phase "installing BuildRequires"
        new_build_tree
        in_state 'rpmbuild -bs' run_rpmbuild -bs || stage_failed buildroot "rpmbuild cannot make the source RPM"
        in_state "build setup for $name.src.rpm" change_buildroot host static || stage_failed buildroot "BuildRequires are missing"
    elif ! wants build; then
        new_build_tree
    fi
    erase_packages
}

podman_build() {
    local status=0
    require_sources
    describe_sandbox
    if grep -qs -- '- Start: build phase' "$results/state.log"; then
        new_results
        cp -- "$aside"/{root,installed_pkgs}.log "$results/"
    fi
    mkdir -p -- "$results"
    new_build_tree
    phase "building $name for $arch, network $network"
    in_state "build phase for $name.src.rpm" build_rpms || status=$?
    # find follows none of the links that the build may have left.
    as_owner find "$work/builddir" -maxdepth 3 -type f \( -path '*/build/RPMS/*.rpm' -o -path '*/build/SRPMS/*.src.rpm' \) \
        -exec install -m 644 -t "$results" -- {} +
    ((status == 0)) || stage_failed build "the build failed"
}

build_rpms() {
    [[ $pinned_only == yes ]] || install_dynamic_requirements || return
    run_rpmbuild "$last_step"
}

podman_shell() {
    local terminal=()
    describe_sandbox
    if ((${#command[@]})); then
        container "${sandbox[@]}" "${command[@]}"
    else
        [[ -t 0 ]] && terminal=(--tty)
        podman run --rm --interactive "${terminal[@]}" --security-opt label=disable "${sandbox[@]}" bash --login 9>&-
    fi
}

podman_clean() { as_owner rm -rf -- "$work"/{buildroot,builddir,cache,report}; }

# ---- mock: mock.cfg takes its packages from the repo that is made here.

# Under sudo, mock reads its config and writes its results as the user who called.
give_to_caller() { [[ -z ${SUDO_UID-} ]] || chown -- "$SUDO_UID" "$1"; }

# A copy of mock.cfg has a buildroot of its own, so that runs with different work folders do not meet.
run_mock() {
    local config=$kit/mock.cfg
    if [[ $work != "$kit/work" || $package_list != "$kit/packages.txt" ]]; then
        config=$work/mock/mock.cfg
        rm -rf -- "$work/mock"
        install -D -m 644 -- "$kit/mock.cfg" "$config"
        ln -s -- "$kit/packages" "$work/mock/"
        [[ $package_list == "$kit/packages.txt" ]] || on_host list >"$work/mock/listed" || return
        give_to_caller "$work"
    fi
    mock --root "$config" "$@" 9>&-
}

run_mock_logged() {
    local status=0 failed step
    if [[ $package_list != "$kit/packages.txt" ]]; then
        [[ -d $kit/packages/repodata ]] || fail "mock has no repo of the packages" "Run the stage fetch first."
    elif ((${#erased[@]} > 0)); then
        fail "with mock, --erase needs --packages" "Without it, mock installs the BuildRequires again."
    fi
    new_results
    give_to_caller "$results"
    run_mock --resultdir "$results" --no-cleanup-after "$@" 2>&1 | tee -i -p -- "$results/mock_output.log" |
        sed -u -n 's/^Start: \([[:print:]]*\).*/\1/p' | while read -r step; do phase "$step"; done || status=$?
    ((status != 0)) || return 0
    # mock also ends with 1 where it could not start, or crashed.
    failed=$(grep -a -A1 '^ERROR: Command failed' "$results/mock_output.log") || true
    if ((status == 11)) || [[ $failed == */rpmbuild\ * ]]; then stage_failed build "mock ended with status $status"; fi
    # The bootstrap is mock's own, and says nothing about the buildroot.
    if [[ $failed =~ /(dnf|yum) && ! $failed =~ --installroot.[^\ ]*-bootstrap/root ]]; then
        stage_failed buildroot "mock ended with status $status"
    fi
    engine_failed mock_output.log "mock ended with status $status"
}

mock_check() {
    need mock
    need createrepo_c
    need rpmkeys rpm
}

mock_fetch() {
    # Runs with other lists share the repo, so it has all of the kit's packages.
    local package_list=$kit/packages.txt
    on_host download verify || exit 2
    on_host files >"$work/files"
    rm -rf -- "$kit/packages/repodata"
    if [[ -s $work/files ]]; then createrepo_c --quiet --pkglist "$work/files" "$kit/packages" >/dev/null; fi
}

# A build makes its own buildroot, unless packages must be erased from it first.
mock_buildroot() {
    if wants build && ((${#erased[@]} == 0)); then return; fi
    run_mock_logged --init
    erase_packages
}

mock_build() {
    local options=(--rebuild)
    ((${#erased[@]} == 0)) || options+=(--no-clean)
    require_sources
    is_native && options+=(--rpmbuild_timeout "$timeout_seconds")
    [[ $last_step == -ba ]] || options+=(--short-circuit prep)
    [[ -z $spec ]] || options+=(--spec "$spec")
    if [[ -n $srpm ]]; then options+=("$srpm"); else options+=(--sources "$source_folder"); fi
    run_mock_logged "${options[@]}"
}

mock_shell() {
    local options=(--shell)
    [[ $as_root == yes ]] || options+=(--unpriv)
    run_mock "${options[@]}" -- "${command[@]}"
}

mock_clean() { run_mock --scrub all; }

# ---- The command line.

on_host() { PACKAGE_LIST=$package_list STATUS_FILE=$status_file bash "$kit/buildroot.sh" "$@"; }
count_packages() { on_host list | wc -l; }

# An engine is the functions NAME_check, _fetch, _buildroot, _build, _shell and _clean.
in_engine() {
    declare -F -- "${engine}_buildroot" >/dev/null || fail "$engine is no engine of the kit" "Choose podman or mock."
    "${engine}_$1"
}

erase_packages() {
    local as_root=yes command=(rpm --erase --nodeps --noscripts --notriggers "${erased[@]}")
    ((${#erased[@]})) || return 0
    in_engine shell >>"$results/root.log" 2>&1 || stage_failed buildroot "rpm cannot erase ${erased[*]}"
}

stage_keys() { on_host keys || exit 2; }

stage_fetch() {
    phase "fetching and verifying $(count_packages) packages"
    mkdir -p -- "$kit/packages" "$kit/keys"
    on_host keys locked || exit 2
    in_engine fetch
}

while (($#)); do
    case $1 in
    --engine | --image | --srpm | --spec | --packages | --erase | --work | --results | --status)
        [[ -n ${2-} ]] || fail "$1 needs a value" "See --help."
        case $1 in
        --engine) engine=$2 ;;
        --image) image=$2 ;;
        --srpm) srpm=$(realpath -ms -- "$2") srpm_url='' git_repo='' lookaside='' ;;
        --spec) spec=$(realpath -ms -- "$2") ;;
        --packages) package_list=$(realpath -ms -- "$2") pinned_only=yes ;;
        --erase) erased+=("$2") ;;
        --work) work=$(realpath -ms -- "$2") ;;
        --results) results=$(realpath -ms -- "$2") ;;
        --status) status_file=$(realpath -ms -- "$2") && : >>"$status_file" ;;
        esac
        shift
        ;;
    --as-root) as_root=yes ;;
    --check-only) check_only=yes ;;
    --requirements) last_step=-br ;;
    check | sources | keys | fetch | buildroot | build | shell | clean) stages+=("$1") ;;
    --)
        command=("${@:2}")
        break
        ;;
    -h | --help)
        usage
        exit
        ;;
    *) fail "$1 is no option or stage" "See --help." ;;
    esac
    shift
done
((${#stages[@]})) || stages=(check sources fetch buildroot build)

# From here on, only stage_failed exits with 1.
set -E
trap 'fail "stopped at line $LINENO of reproduce.sh" "The message before this one names the cause."' ERR

if [[ ! -e $work/lock ]]; then
    for part in buildroot builddir cache report files mock pid container; do
        [[ ! -e $work/$part ]] || fail "$work/$part is not the kit's, and would be replaced" "Give --work a new folder."
    done
fi

# The buildroot holds strangers' setuid programs, which no other user of this host should reach.
mkdir -p -- "$work"
chmod 700 -- "$work"
exec 9>>"$work/lock"
# A run that has removed its pid is only stopping its container.
flock --wait 1 9 || { [[ ! -e $work/pid ]] && flock --wait 60 9; } ||
    fail "another run is using $work" "Wait for it, or give --work another folder."
trap 'trap "" INT TERM HUP PIPE; rm -f -- "$work/pid"; stop_container' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP PIPE
echo $$ >"$work/pid"
# A run that was killed outright leaves its container running in the buildroot.
remove_container

if [[ $check_only == yes ]]; then
    stage_check
    exit
fi
for stage in "${stages[@]}"; do
    case $stage in
    check | sources | keys | fetch) "stage_$stage" ;;
    shell) in_engine shell || exit ;;
    *) in_engine "$stage" ;;
    esac
done
if wants build; then phase "the RPMs and logs are in $results"; fi
