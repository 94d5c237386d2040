import pytest

from support import entry


def logged(space, summaries, body=""):
    texts = [entry(f"ERR-202603{n + 10}-AAA", text, title="failure", body=body) for n, text in enumerate(summaries)]
    space.write("ERRORS.md", *texts)
    return space.json("patterns")


@pytest.mark.parametrize(
    "summaries",
    [
        ["Cannot connect to port 5432", "Cannot connect to port 6379"],
        ["The weather API returned 401 for the morning brief", "The weather API returned 429 for the morning brief"],
        ["Nightly backup of server01 failed with exit code 1", "Nightly backup of server02 failed with exit code 1"],
        ["ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'requests'"],
        ["Backup of the photos folder failed", "Backup of the mail folder failed"],
        ["数据库db1备份失败", "数据库db2备份失败"],
        ["飞书消息发送失败", "微信消息发送失败"],
        [f"Problem number {n} in the export pipeline" for n in range(12)],
    ],
)
def test_one_sentence_about_different_things_is_only_a_doubtful_pair(space, summaries):
    found = logged(space, summaries)
    assert found["patterns"] == []
    assert found["possible"]


def test_an_equal_error_does_not_join_different_names(space):
    body = "### Error\nconnection refused by the remote host\n"
    found = logged(space, ["Backup of db1 failed", "Backup of db2 failed"], body)
    assert (found["patterns"], len(found["possible"])) == ([], 1)


@pytest.mark.parametrize(
    "summaries",
    [
        ["The digest went out with 3 dead links", "The digest went out with 5 dead links"],
        ["The digest went out with dead links", "The digest went out with broken links"],
        ["Nightly export failed on run 1041", "Nightly export failed on run 1042"],
        ["周报里的链接失效了，发送前没有检查", "发送周报前没检查链接，有两个链接失效"],
        ["The upload of 12 MB was too large to send", "The upload of 30 MB was too large to send"],
    ],
)
def test_counts_serial_numbers_and_rewordings_still_group(space, summaries):
    assert [len(each["entries"]) for each in logged(space, summaries)["patterns"]] == [2]
