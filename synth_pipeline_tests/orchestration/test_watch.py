import gzip

import pytest

from synth_pipeline.orchestration.watch import Watch
from synth_pipeline_tests.store.project import GOOD

SETTLE = 10


def fired(watch, path, *times):
    """The times at which a look asks for a run."""
    return [now for now in times if not watch.look(str(path), now, SETTLE)]


def test_each_change_fires_once_even_back_to_an_earlier_file(tmp_path):
    watch, file = Watch(), tmp_path / "candidate.csv"
    a, b = tmp_path / "a.csv", tmp_path / "b.csv"
    a.write_text("x\n1\n")
    b.write_text("x\n2\n")
    for start, version in ((0, a), (100, b), (200, a)):
        version.rename(file)  # keeps the size, the inode and the time
        assert fired(watch, file, start, start + 9, start + 10, start + 50) == [start + 10]
        file.rename(version)


def test_a_growing_file_is_waited_for(tmp_path):
    watch, file = Watch(), tmp_path / "candidate.csv"
    for now in range(0, 200, 20):
        file.write_text("x\n" + "1\n" * now)
        assert not fired(watch, file, now)
    assert fired(watch, file, 200) == [200]


@pytest.mark.parametrize(
    ("name", "content", "when"),
    [
        ("whole.parquet", GOOD.to_parquet(), 10),
        ("whole.csv.gz", gzip.compress(b"x\n1\n"), 10),
        ("cut.parquet", GOOD.to_parquet()[:-9], 100),
        ("cut.csv", b"x,y\n1,23", 100),
        ("cut.jsonl", b'{"x": 1', 100),
        ("empty.csv", b"", 100),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_ends_oddly_gets_ten_times_as_long(tmp_path, name, content, when):
    (tmp_path / name).write_bytes(content)
    assert fired(Watch(), tmp_path / name, 0, 10, 99, 100, 200) == [when]


@pytest.mark.parametrize("name", ["absent.csv", "", "*.csv"])
def test_nothing_fires_while_there_is_no_file(tmp_path, name):
    assert not fired(Watch(), tmp_path / name, 0, 10, 1000)


def test_a_folder_fires_for_a_new_part_but_not_for_a_marker(tmp_path):
    watch = Watch()
    for start, name, fires in ((0, "0.csv", [10]), (100, "_SUCCESS", []), (200, "1.csv", [210])):
        (tmp_path / name).write_text("x\n1\n")
        assert fired(watch, tmp_path, start, start + 10) == fires
