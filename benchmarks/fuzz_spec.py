"""Fuzzes the reading, editing and instrumenting of a spec.

    python -m benchmarks.fuzz_spec [libFuzzer's options] CORPUS_FOLDER
    python -m benchmarks.fuzz_spec --against-rpm COUNT

The first needs `pip install atheris`; bound it with -max_total_time=SECONDS. The second compares random specs
with rpmspec. Mutated text never reaches rpm, which would run any shell in it.
"""

import sys
import tempfile
from pathlib import Path
from random import Random


def against_rpm(count: int) -> int:
    from tests.support.random_specs import disagreement_with_rpm, valid_spec

    compared = wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(count):
            text = valid_spec(Random(seed))
            found = disagreement_with_rpm(text, Path(folder))
            compared += found is not None
            if found:
                wrong += 1
                print(f"seed {seed}: only one of the two has {sorted(found)}\n{text}")
    print(f"{count} specs, {compared} that both evaluate in full, {wrong} with different BuildRequires")
    return int(wrong > 0)


def by_coverage() -> None:
    import atheris

    with atheris.instrument_imports(include=["buildaudit.spec"]):
        from buildaudit.model.build import Build
        from buildaudit.spec import bconds
        from tests.support.random_specs import FEDORA, PUMPS, check_any, pumped, valid_spec

    # Reading the distribution's macros anew would take most of each run.
    prepared = bconds.expander_for(Build(chroot=FEDORA))
    bconds.expander_for = lambda _build: prepared
    with tempfile.TemporaryDirectory() as folder:
        seeds = [*(valid_spec(Random(seed)) for seed in range(50)), *(pumped(pump, 3) for pump in PUMPS)]
        for number, text in enumerate(seeds):
            Path(folder, str(number)).write_text(text)
        atheris.Setup(
            [*sys.argv, folder, "-timeout=20"], lambda data: check_any(data.decode(errors="replace"))
        )
        atheris.Fuzz()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--against-rpm"]:
        raise SystemExit(against_rpm(int(sys.argv[2])))
    by_coverage()
