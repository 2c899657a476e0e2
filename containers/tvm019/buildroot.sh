#!/bin/bash
# Gets, verifies and installs the buildroot's packages. reproduce.sh and the Containerfile call it with
# the steps to take, most of them inside the bootstrap image. It suits bash 4.2, dnf4 and dnf5.
# shellcheck disable=SC2016  # Settings are quoted so that nothing in them expands.
set -eo pipefail
shopt -s nullglob
umask 022
export LC_ALL=C

arch='aarch64'
releasever='10'
setup_packages=()
module_commands=()
may_take_older='yes'
checked_repos=('baseos' 'appstream' 'crb' 'extras-common' 'epel')
keys=('e816df6aa3d9 file:///usr/share/distribution-gpg-keys/centos/RPM-GPG-KEY-CentOS-Official-SHA256' '75d83a0ab78c file:///usr/share/distribution-gpg-keys/centos/RPM-GPG-KEY-CentOS-SIG-Extras-SHA512' 'e64912011124 file:///usr/share/distribution-gpg-keys/epel/RPM-GPG-KEY-EPEL-10')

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

status_file=${STATUS_FILE-}
root=/buildroot
key_folder=file:///usr/share/distribution-gpg-keys
key_upstream=https://raw.githubusercontent.com/rpm-software-management/distribution-gpg-keys/main/keys
dnf=$(command -v dnf5 || command -v dnf || true)
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT

# An RPM's file name has no epoch.
read_list() { sed -e 's/\r$//' -e '/^#/d' -e '/^$/d' -e 's/-[0-9]*:/-/' -- "$@"; }

nevra_form='^[[:alnum:]_][[:alnum:]._+~^-]*$'
mapfile -t wanted < <(read_list "${PACKAGE_LIST:-$kit/packages.txt}")
for package in "${wanted[@]}"; do
    [[ $package =~ $nevra_form ]] || fail "the package list has a line that is no NEVRA" "Check packages.txt."
done

# Sets $files to the packages that are here and $missing to the others. Some logs give no arch.
find_files() {
    local package file
    files=() missing=()
    for package in "${wanted[@]}"; do
        for file in "$package"{,".$arch",.noarch}.rpm; do
            [[ -f $kit/packages/$file ]] && files+=("$file") && continue 2
        done
        missing+=("$package")
    done
}

require_files() {
    find_files
    ((${#missing[@]} == 0)) || fail "${missing[0]} is not in packages/" "Run the stage fetch."
}

lines() { if (($#)); then printf '%s\n' "$@"; fi; }

require_dnf() { [[ -n $dnf ]] || fail "dnf is not installed" "Use a bootstrap image that has it."; }

# dnf4 has download and builddep as plugins, and dnf5 builddep. An image that lacks them gets them.
require_plugin() {
    local found=(/usr/lib/python3*/*-packages/dnf-plugins/[b]uilddep.py) package=dnf-plugins-core
    if [[ $dnf == *5 ]]; then
        [[ $1 == builddep ]] || return 0
        found=(/usr/lib*{,/*}/dnf5/plugins/builddep*) package=dnf5-plugins
    fi
    [[ $kit == /kit && ${#found[@]} == 0 ]] || return 0
    "$dnf" --assumeyes --quiet install "$package" >/dev/null ||
        fail "the bootstrap image lacks $package, and cannot install it" "Give --image one that has it."
}

# usage: run_dnf SETTING_FOR_EVERY_REPO ARGUMENT...
run_dnf() {
    local options=(--config="$scratch/dnf.conf" --releasever="$releasever" --forcearch="$arch")
    require_dnf
    [[ $dnf == *5 ]] || options+=(--disableplugin='*' --enableplugin='builddep,download')
    sed "s/^enabled=1\$/&\\n$1/" "$kit/dnf.conf" >"$scratch/dnf.conf"
    "$dnf" "${options[@]}" "${@:2}"
}

# No repo may offer another version of a pinned package.
dnf_in_root() {
    local names
    names=$(lines "${wanted[@]%-*-*}" | tr '\n' ' ')
    require_dnf
    [[ $1 != builddep ]] || require_plugin "$1"
    echo "Executing command: dnf --installroot=$root $*"
    run_dnf "excludepkgs=$names" --installroot="$root" "$@" >"$scratch/said" 2>&1 ||
        take_older "excludepkgs=$names" "$@" || status=1
    cat -- "$scratch/said"
}

# The newest version of a package can need a newer one than is pinned, which the original never met.
take_older() {
    [[ $may_take_older == yes && $2 != module ]] && grep -q -e 'best candidate' -e '--no-\?best' "$scratch/said" || return
    run_dnf "$1" --installroot="$root" --setopt=best=0 "${@:2}" >"$scratch/said" 2>&1 &&
        tell warning "dnf could not install the newest packages beside the pinned ones, and took older versions"
}

dnf_on_repos() {
    run_dnf 'module_hotfixes=1\nskip_if_unavailable=1' --quiet \
        --setopt=cachedir="$kit/packages/cache" --setopt=logdir="$scratch" "$@"
}

step_keys() {
    local key file url path link
    for key in "${keys[@]}"; do
        file=$kit/keys/${key%% *} url=${key#* }
        path=${url#file://}
        printf -v path '%b' "${path//%/\\x}"
        mkdir -p -- "$kit/keys"
        if [[ $url == file://* && -f $path ]]; then
            cp -- "$path" "$file"
        elif ! grep -qs 'BEGIN PGP' -- "$file"; then
            # What an earlier run got in place of the key, such as a sign-in page, is asked for again.
            phase "fetching the key ${url/#"$key_folder"/$key_upstream}"
            download "${url/#"$key_folder"/$key_upstream}" "$file" || [[ -f $file ]] ||
                fail "cannot get the signing key $url" "For a distribution's key, install distribution-gpg-keys."
            # Upstream, a symbolic link is served as the name that it points to.
            link=$(head -c 200 -- "$file" | tr -d '\0')
            if [[ $url == "$key_folder"/* && $link =~ ^RPM-GPG-KEY-[[:alnum:]._-]+$ ]]; then
                url=${url/#"$key_folder"/$key_upstream}
                download "${url%/*}/$link" "$file" || tell warning "cannot get the signing key ${url%/*}/$link"
            fi
        fi
    done
}

# Fetches what the lock has an http(s) address for. dnf looks for whatever is still missing afterwards.
step_locked() {
    local package sum url file
    local -A is_wanted
    [[ -f $kit/packages.lock ]] || return 0
    [[ $(read_list <(sed -n '1s/^.*# buildaudit lock //p' "$kit/packages.lock")) == 1 ]] ||
        fail "packages.lock has a version that this kit cannot read" "Delete it, or write the kit again."
    for package in "${wanted[@]}"; do is_wanted[$package]=1; done
    mkdir -p -- "$kit/packages"
    while IFS=$'\t' read -r package sum url _; do
        [[ $package =~ $nevra_form && -n ${is_wanted[$package]} ]] || continue
        file=$kit/packages/$package.rpm
        if [[ ! -f $file && $url =~ ^https?:// ]]; then download "$url" "$file" || true; fi
        if [[ -f $file && $(sha256sum <"$file") != "$sum "* ]]; then
            # It may be the user's own copy.
            set_aside "$file" "$file.~" '~'
            fail "$package does not have the checksum in packages.lock, and is now ${aside##*/}" \
                "Run again to fetch it anew. If it was rebuilt under the same name, delete its line."
        fi
    done < <(read_list "$kit/packages.lock")
}

step_download() {
    local package repo file gone=() partial=$kit/packages/partial
    local -A offered
    find_files
    ((${#missing[@]})) || return 0
    mkdir -p -- "$partial"
    dnf_on_repos repoquery --queryformat '%{name}-%{version}-%{release}.%{arch} %{repoid}\n' \
        "${missing[@]}" >"$scratch/offered" || fail "dnf cannot read the repos" "Check their addresses in dnf.conf."
    while read -r package repo; do
        [[ $package =~ $nevra_form ]] || continue
        offered[$package]=1 offered[${package%.*}]=1
        if [[ " ${checked_repos[*]} " == *" $repo "* ]]; then echo "$package" >>"$kit/packages/signed.txt"; fi
    done <"$scratch/offered"
    for package in "${missing[@]}"; do [[ -n ${offered[$package]} ]] || gone+=("$package"); done
    if ((${#gone[@]})); then
        printf 'gone: %s\n' "${gone[@]}" >&2
        fail "the repos no longer hold ${#gone[@]} of the ${#wanted[@]} packages" \
            "Put copies in packages/, name other versions in packages.txt, or let buildaudit reproduce --run search the archives."
    fi
    require_plugin download
    dnf_on_repos download --destdir="$partial" "${missing[@]}" ||
        fail "dnf could not download the packages" "Run again to go on where it stopped."
    for file in "$partial"/*.rpm; do
        package=$(rpm -qp --nosignature --queryformat '%{name}-%{version}-%{release}.%{arch}' "$file") || continue
        if [[ $package =~ $nevra_form && ! -e $kit/packages/$package.rpm ]]; then
            mv -- "$file" "$kit/packages/$package.rpm"
        fi
    done
    step_locked
}

knows_format_6() { [[ $(rpm --querytags) == *RPMFORMAT* ]]; }
too_old() { fail "$(rpm --version | sed 's/^RPM version/rpm/') is too old: it $1" "Give --image one with a newer rpm, and use podman."; }

# Otherwise rpm would report a missing dependency or a bad digest, as if the packages were at fault.
require_rpm_features() {
    local lacking
    require_files
    ((${#files[@]})) || return 0
    rpm -qp --nosignature --queryformat '[%{requirename}\n]digest %{filedigestalgo}\n' \
        "${files[@]/#/$kit/packages/}" | sort -u >"$scratch/needs" || true
    lacking=$(comm -23 <(grep -x 'rpmlib([[:alnum:]]*)' "$scratch/needs" | grep -v ShortCircuited) <(rpm --showrc | grep -o 'rpmlib([[:alnum:]]*)' | sort -u))
    [[ -z $lacking ]] || too_old "lacks ${lacking//$'\n'/, }, which the packages need"
    if ! knows_format_6 && grep -qxE 'digest 1[24]' "$scratch/needs"; then too_old "does not know the packages' SHA3 digests"; fi
}

step_verify() {
    local file index package names
    local -A must_be_signed
    require_files
    ((${#files[@]})) || return 0
    cd -- "$kit/packages"
    rpm -qp --nosignature --queryformat '%{name}-%{version}-%{release}.%{arch}.rpm\n' "${files[@]}" >"$scratch/names" || true
    mapfile -t names <"$scratch/names"
    for index in "${!files[@]}"; do
        [[ ${names[index]} == "${files[index]}" ]] ||
            fail "packages/${files[index]} is not the package that its name says" "Delete it, and run again."
    done
    while read -r package; do
        [[ $package =~ $nevra_form ]] && must_be_signed[$package]=1
    done < <(read_list "$kit/signed.txt" "$kit"/packages/[s]igned.txt)
    for file in "${keys[@]%% *}"; do
        # A repo can list keys that this rpm rejects, and that sign none of these packages.
        rpmkeys --dbpath "$scratch/keys" --import "$kit/keys/$file" || tell warning "rpm cannot use keys/$file"
    done
    for file in "${files[@]}"; do
        [[ -n ${must_be_signed[${file%.rpm}]}${must_be_signed[${file%.*.rpm}]} ]] || continue
        # rpmkeys passes a package that has no signature at all.
        if ! rpmkeys --dbpath "$scratch/keys" --checksig --verbose "$file" >"$scratch/checks" 2>&1 ||
            ! grep -qi '^ .*signature.*: OK$' "$scratch/checks"; then
            # The lead of a package of format 6 has the number 4.
            if ! knows_format_6 && (($(od -An -tu1 -j4 -N1 -- "$file") == 4)) && ! grep -qi signature "$scratch/checks"; then
                too_old "cannot check the signature of ${file%.rpm}, a package of format 6"
            fi
            fail "${file%.rpm} has no valid signature by a key of its repo" \
                "Check the key and the mirror. If you trust the file anyway, take it out of signed.txt and run reproduce.sh."
        fi
    done
}

installed() { rpm --root "$root" -qa --queryformat "$1\\n" | sed '/^gpg-pubkey-/d' | sort; }

# rpm's status also counts a failed scriptlet, which mock would have let pass. The outcome is what matters.
end_install() {
    local absent
    absent=$(comm -23 <(lines "${files[@]}" | sort -u) <(installed '%{name}-%{version}-%{release}.%{arch}.rpm'))
    [[ -z $absent ]] || status=1
    mkdir -p "$root"/{etc,builddir,tmp,var/tmp}
    chmod 1777 "$root"/{tmp,var/tmp}
    echo 'mockbuild:x:1000:135::/builddir:/bin/bash' >>"$root/etc/passwd"
    echo 'mock:x:135:' >>"$root/etc/group"
}

# With every package at hand there is nothing to solve, so rpm alone installs them and nothing else.
step_install() {
    require_rpm_features
    mkdir -p "$root"
    echo "Executing command: rpm --root $root --install"
    rpm --root "$root" --install --verbose --ignorearch --nosignature "${files[@]/#/$kit/packages/}" || true
    end_install
}

step_resolve() {
    local command words
    require_rpm_features
    for command in "${module_commands[@]}"; do
        read -r -a words <<<"$command"
        ((status)) || dnf_in_root module "${words[@]}"
    done
    ((status)) || dnf_in_root install "${files[@]/#/$kit/packages/}" "${setup_packages[@]}"
    end_install
}

step_home() {
    cp "$kit/macros" "$root/builddir/.rpmmacros"
    chown -R 1000:135 "$root/builddir"
}

# Images leave out translations, and rpm's unshare plugin makes every scriptlet fail in a container.
# Signatures are checked repo by repo, where rpm 6 can be set to refuse every unsigned package.
if [[ $kit == /kit ]]; then
    mkdir -p /etc/rpm
    lines '%_install_langs all' '%__transaction_unshare %{nil}' '%_pkgverify_level digest' >/etc/rpm/macros.zz-kit
fi

status=0
for step in "$@"; do
    case $step in
    list) lines "${wanted[@]}" ;;
    files) find_files && lines "${files[@]}" ;;
    missing) find_files && lines "${missing[@]}" ;;
    keys | locked | download | verify | install | resolve | home) "step_$step" ;;
    static) dnf_in_root builddep /builddir/build/SRPMS/*.src.rpm ;;
    dynamic) dnf_in_root builddep /builddir/build/SRPMS/*.buildreqs.nosrc.rpm ;;
    *) fail "$step is no step" "Use reproduce.sh." ;;
    esac
done
if [[ $kit == /kit && -d /report ]]; then installed '%{nevra} %{buildtime} %{longsize} installed' >/report/installed; fi
((status == 0))
