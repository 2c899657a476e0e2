Name: tiny
Version: 1
Release: 1
Summary: A test package
License: MIT
BuildArch: noarch
%description
A test package.
%install
mkdir -p "$RPM_BUILD_ROOT"
echo tiny > "$RPM_BUILD_ROOT/tiny"
%files
/tiny
