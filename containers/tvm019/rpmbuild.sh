#!/bin/bash
# Runs inside the buildroot, as the unprivileged user. In the kit's shell, ./rpmbuild.sh builds again.
set -e
shopt -s nullglob
exec 2>&1

arch='aarch64'
top=/builddir/build

# The sources are unpacked once, so that a spec edited in the shell stays.
if [[ -z $(ls -- "$top/SPECS") ]]; then
    [[ ! -f $top/source.src.rpm ]] || rpm --install --nodeps --nosignature --define '_pkgverify_level digest' "$top/source.src.rpm"
    for given in "$top"/originals/*; do
        rm -f "$top"/SPECS/*
        cp -p "$given" "$top/SPECS/"
    done
fi
specs=("$top"/SPECS/*)

# As in mock, rpmbuild does not check BuildRequires: another rpm than this one wrote the database.
build() { rpmbuild "$1" --target "$arch" --nodeps "${specs[0]}"; }

if [[ $1 == -br ]]; then
    rm -f "$top"/SRPMS/*
    build -bs >/dev/null
    if [[ $(rpm -qp --requires "$top"/SRPMS/*src.rpm) == *'rpmlib(DynamicBuildRequires)'* ]]; then
        # 11 says that the requirements were written.
        build -br || (($? == 11))
    fi
else
    build "${1:--ba}"
fi
