"""NVIDIA's CUDA."""

from buildaudit.knowledge.ecosystems.c import C_SOURCE
from buildaudit.knowledge.facts import Ecosystem, Tool, table, words
from buildaudit.knowledge.failure_rules import COMPILE

ECOSYSTEM = Ecosystem(
    families={"cuda-(.+)": (r"\1", "cuda-cudart", "cudart")},
    commands=table("""
        cuda-gcc cuda-gcc-c++: cuda-gcc cuda-g++
        cuda-nvcc: nvcc
    """),
    libraries=table("""
        cuda-driver nvidia-driver-cuda-libs: cuda
        cuda-nvml: nvidia-ml
        cuda-nvtx: nvToolsExt
    """),
    switched=table(
        "cuda: cuda-* nvidia-* libcublas* libcudnn* libcufft* libcurand* libcusolver* libcusparse*"
    ),
    tools=(Tool("the compiler", "cuda-nvcc.*", ("compile",), "cuda-nvcc-12-8", C_SOURCE, 45),),
    toolchain=words("cuda-nvcc.*"),
    compilers=words("nvcc"),
    echoed=words("nvcc"),
)


FAILURES = [
    COMPILE.fatal(
        "<<nvcc fatal>> : (?P<what>{rest})", "nvcc fatal   : Unsupported gpu architecture 'compute_35'"
    ),
]
