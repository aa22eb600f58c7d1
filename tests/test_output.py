import pytest

from logcheck import InputError
from logcheck.output import writing
from tests.helpers import write


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    target = write(tmp_path / "report.txt", "old")

    def fail():
        with writing(target) as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("report.txt", "old")]


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_not_replaced_under_another_name(tmp_path, link):
    log = write(tmp_path / "log.jsonl", "evidence")
    getattr(tmp_path / "other", link)(log)
    with pytest.raises(InputError, match="never changes"), writing(tmp_path / "other", [str(log)]):
        pass
    assert log.read_text() == "evidence"
