import errno
import os
import stat
from uuid import uuid4

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from synth_pipeline import InputError
from synth_pipeline.faults import MachineFault
from synth_pipeline.store.folder import Folder
from synth_pipeline_tests.store.project import GOOD, Project


@pytest.fixture(params=["local", "memory"])
def folder(request, tmp_path):
    return Folder(str(tmp_path / "out") if request.param == "local" else f"memory://{uuid4().hex}")


def test_a_file_appears_only_once_it_is_whole(folder):
    folder.write("release/table", b"old")
    with folder.writing("release/table") as file:
        file.write(b"new")
        assert folder.read("release/table") == b"old"
    assert folder.read("release/table") == b"new"
    assert folder.find("release") == ["release/table"]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(folder):
    folder.write("release/table", b"old")
    with pytest.raises(OSError, match="full"), folder.writing("release/table") as file:
        file.write(b"ne")
        raise OSError("full")
    assert folder.read("release/table") == b"old"
    assert folder.find("release") == ["release/table"]


def test_what_is_absent_reads_as_nothing(folder):
    folder.remove("absent")
    assert (folder.read("absent"), folder.find("absent")) == (None, [])


def test_real_data_is_for_its_owner_alone_whatever_the_umask(project):
    before = os.umask(0)
    try:
        project.ship("first", GOOD)
    finally:
        os.umask(before)

    def mode(path):
        return stat.S_IMODE(path.stat().st_mode)

    for private in (project.out / "snapshots", project.out / "work"):
        assert mode(private) == 0o700
        assert {mode(path) for path in private.rglob("*") if path.is_file()} == {0o600}
    assert mode(project.out / "release/synthetic.parquet") == 0o666
    assert mode(project.out / "report.html") == 0o666


def test_out_may_be_a_url(tmp_path):
    project = Project(tmp_path, out=f"memory://{uuid4().hex}")
    project.ship("first", GOOD)
    project.assert_released(GOOD)
    assert not project.out.exists()


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("{}/source.parquet", "is a file"),
        ("{}/source.parquet/below", "cannot be written"),
        ("nosuchprotocol://folder", "nosuchprotocol"),
    ],
)
def test_an_unusable_out_is_bad_input(project, out, message):
    with pytest.raises(InputError, match=f"out: .*{message}"):
        project.snapshot("first", GOOD, out=out.format(project.folder))


class TakesNoOptions(MemoryFileSystem):
    """As SFTP, which hands whatever it is given to its client."""

    def __init__(self):
        super().__init__()


class CopiesLater(MemoryFileSystem):
    """As Azure, where a copy has only been started when the call returns."""

    async_impl, mirror_sync_methods = True, False

    def cp_file(self, source, target, **options):
        pass


@pytest.mark.parametrize("storage", [TakesNoOptions, CopiesLater])
def test_out_on_other_storage(tmp_path, storage):
    protocol = storage.__name__.lower()
    fsspec.register_implementation(protocol, storage, clobber=True)
    project = Project(tmp_path, out=f"{protocol}://{uuid4().hex}")
    project.ship("first", GOOD)
    project.assert_released(GOOD)


def test_a_full_disk_names_the_file(folder):
    with (
        pytest.raises(MachineFault, match=r"release/table cannot be written. The disk is full"),
        folder.writing("release/table"),
    ):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
