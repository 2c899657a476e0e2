import subprocess

import pytest

from buildaudit.errors import BuildauditError
from buildaudit.rebuild.repack import contents_of, pack
from buildaudit.rpmfile import read_contents, read_rpm, unpack
from tests.support.distro.fixtures import make_srpm
from tests.support.needs import need
from tests.support.trials import demo_spec

pytestmark = pytest.mark.usefixtures("bindings")


@pytest.fixture
def packed(tmp_path):
    need("rpmbuild")

    def files(spec, *sources):
        (folder := tmp_path / "scratch").mkdir()
        srpm = pack("demo", spec, contents_of(sources, spec.decode(errors="replace")), folder)
        return read_contents(srpm, [file.path for file in read_rpm(srpm).files])

    return files


def written(folder, *names):
    for name in names:
        (folder / name).write_text(name)
    return [folder / name for name in names]


def test_the_spec_is_packed_byte_for_byte_and_never_run(packed, tmp_path):
    spec = (
        f"%(touch {tmp_path}/ran)\r\n%{{lua: io.open('{tmp_path}/ran', 'w')}}\n%unknown ".encode() + b"\xe9"
    )
    srpm = make_srpm(
        tmp_path,
        demo_spec("Source: a+1~b.tar", "%{nil}").replace("BuildRequires: S", "S"),
        *written(tmp_path, "a+1~b.tar"),
    )
    assert packed(spec, srpm, *written(tmp_path, "mine.spec")) == {
        "demo.spec": spec,
        "a+1~b.tar": b"a+1~b.tar",
    }
    assert not (tmp_path / "ran").exists()


def test_what_only_lies_beside_the_sources_is_left_out(packed, tmp_path):
    names = ("a.tar", ".env", ".rc", "build.log", "root.log.gz", "old-1-1.src.rpm", "b.spec", "sources")
    assert sorted(packed(b"Source1: .rc", *written(tmp_path, *names))) == [".rc", "a.tar", "demo.spec"]


@pytest.mark.parametrize("name", ["a b", "%(touch x)", "a\nSource9: b", "a#b"])
def test_a_name_that_rpm_would_read_is_refused(packed, tmp_path, name):
    with pytest.raises(BuildauditError, match="cannot be made with the file"):
        packed(b"", *written(tmp_path, name))


def test_only_regular_files_with_plain_names_are_unpacked(packed, tmp_path):
    """rpmbuild puts no link or folder into an SRPM, so a binary RPM stands for a forged one."""
    (tmp_path / "demo.spec").write_text(
        demo_spec("%{nil}", check="ln -s name %{buildroot}/usr/share/demo/link")
    )
    folders = [f"-D{name} {tmp_path}" for name in ("_topdir", "_rpmdir")] + ["-D_rpmfilename a.src.rpm"]
    subprocess.run(["rpmbuild", "-bb", *folders, tmp_path / "demo.spec"], check=True, capture_output=True)
    with pytest.raises(BuildauditError, match="cannot be made with the file '/usr"):
        packed(b"", tmp_path / "a.src.rpm")
    with pytest.raises(BuildauditError, match="no regular file"):
        unpack(tmp_path / "a.src.rpm", ["/usr/share/demo/link"], tmp_path)
