# A RECONSTRUCTION. This is not the spec that COPR built: it was written from that build's log.
# The BuildRequires are the packages that the log asked for, so their agreement with it proves nothing.
# The scripts are shortened, and the build's two patches are left out because the log does not hold them.

%global commit ce22736e062317960ecdc7dc928cdc0d35a092b8
%global cuda_major 13
%global cuda_minor 3
%global cuda %{cuda_major}-%{cuda_minor}
%global cuda_home /usr/local/cuda-%{cuda_major}.%{cuda_minor}
%global debug_package %{nil}

%bcond_without cuda

Name:           tvm019
Version:        0.20
Release:        20250214.2.gitce22736e.cu%{cuda_major}_%{cuda_minor}%{?dist}
Summary:        Apache TVM, a compiler for machine-learning models
License:        Apache-2.0
URL:            https://github.com/apache/tvm

BuildRequires:  cmake
BuildRequires:  doxygen
BuildRequires:  gcc-c++
BuildRequires:  git

BuildRequires:  python3
BuildRequires:  python3-cython
BuildRequires:  python3-devel
BuildRequires:  python3.12-setuptools

BuildRequires:  cpuinfo-devel
BuildRequires:  gtest-devel
BuildRequires:  llvm-devel
BuildRequires:  onnx-devel
BuildRequires:  openblas-devel
BuildRequires:  pthreadpool-devel

BuildRequires:  glfw-devel
BuildRequires:  libglvnd-devel
BuildRequires:  mesa-libGLU-devel
BuildRequires:  ocl-icd-devel
BuildRequires:  spirv-headers-devel
BuildRequires:  spirv-tools-devel
BuildRequires:  vulkan-headers
BuildRequires:  vulkan-loader-devel

%if %{with cuda}
BuildRequires:  cuda-cudart-devel-%{cuda}
BuildRequires:  cuda-driver-devel-%{cuda}
BuildRequires:  cuda-gcc-13-c++
BuildRequires:  cuda-nvcc-%{cuda}
BuildRequires:  cuda-nvml-devel-%{cuda}
BuildRequires:  cuda-nvrtc-devel-%{cuda}
BuildRequires:  cuda-nvtx-%{cuda}
BuildRequires:  cuda-profiler-api-%{cuda}
BuildRequires:  libcublas-devel-%{cuda}
BuildRequires:  libcudnn9-devel-cuda-%{cuda_major}
BuildRequires:  libcurand-devel-%{cuda}
BuildRequires:  nvidia-driver-cuda-libs
%endif

Conflicts:      tvm

%description
The compiler library and the RPC server.

%package runtime
Summary:        The library that runs compiled models
Conflicts:      tvm-runtime

%description runtime
%{summary}.

%package runtime-devel
Summary:        Headers of the runtime
Conflicts:      tvm-runtime-devel

%description runtime-devel
%{summary}.

%package devel
Summary:        Headers and CMake files of the compiler

%description devel
%{summary}.

%package python3
Summary:        Python bindings
Conflicts:      tvm-python3

%description python3
%{summary}.

%prep
%setup -q -c -T -n %{name}
git clone --depth 1 -n -b main %{url}.git .
git fetch --depth 1 origin %{commit}
git reset --hard %{commit}
for module in rang libcrc flashinfer dlpack dmlc-core picojson; do
    git submodule update --init --depth 1 3rdparty/$module
done

%build
mkdir build
pushd build
%{_bindir}/cmake .. -G 'Unix Makefiles' \
    -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_BUILD_TYPE=Release \
    -DUSE_MICRO=ON -DUSE_MICRO_STANDALONE_RUNTIME=ON \
    -DUSE_KHRONOS_SPIRV=ON -DUSE_VULKAN=ON -DUSE_OPENCL=ON \
%if %{with cuda}
    -DUSE_CUDA=ON -DUSE_CUDNN=ON -DUSE_CUBLAS=ON -DUSE_CURAND=ON \
    -DCMAKE_CUDA_HOST_COMPILER=%{_bindir}/cuda-gcc \
    -DCMAKE_CUDA_COMPILER=%{cuda_home}/bin/nvcc \
%endif
    -DUSE_BLAS=openblas -DUSE_OPENMP=ON -DUSE_CPP_RPC=ON \
    -DUSE_LLVM=llvm-config -DUSE_TARGET_ONNX=ON
make %{?_smp_mflags}
popd
pushd python
%py3_build
popd
mkdir -p %{buildroot}%{_libdir}
mv -f %{buildroot}%{_prefix}/lib/*.so* %{buildroot}%{_libdir}/ || true

%install
make -C build install DESTDIR=%{buildroot}
pushd python
%py3_install
popd
install -m 755 build/tvm_rpc %{buildroot}%{_bindir}/

%files
%license LICENSE
%doc docs README.md CONTRIBUTORS.md
%{_bindir}/*
%{_libdir}/libtvm.so

%files runtime
%{_libdir}/libtvm_runtime.so

%files runtime-devel
%{_includedir}/tvm/runtime/

%files devel
%{_includedir}/tvm/
%exclude %{_includedir}/tvm/runtime/
%{_libdir}/cmake/tvm/

%files python3
%{python3_sitearch}/tvm*
