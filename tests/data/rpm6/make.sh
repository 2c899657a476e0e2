#!/bin/bash
# Makes the packages in this folder, which let an older rpm be tested on format 6. It needs rpm 6.
set -euo pipefail
cd "$(dirname "$0")"
GNUPGHOME=$(mktemp -d)
export GNUPGHOME
trap 'gpgconf --kill all; rm -r "$GNUPGHOME"' EXIT

build() {
    mkdir -p "$1"
    rpmbuild -ba --quiet -D "_topdir $GNUPGHOME" -D "_rpmdir $PWD/$1" -D "_srcrpmdir $PWD/$1" -D '_rpmformat 6' \
        -D '_rpmfilename tiny-1-1.noarch.rpm' -D '_buildhost localhost' -D '__gpg_reserved_space 1' "${@:2}" tiny.spec
}

build sha3 -D '_binary_filedigest_algorithm 12' -D '_source_filedigest_algorithm 12'
build signed
gpg --batch --quiet --passphrase '' --quick-gen-key test rsa2048 sign never
gpg --armor --export >key.asc
rpmsign -D '_openpgp_sign_id test' --addsign signed/*.rpm
