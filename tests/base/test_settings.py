import pytest

from learnings.base.errors import BadInput
from learnings.base.settings import Ignore, Settings, Thresholds, load_settings


def loaded(folder, text, encoding="utf-8"):
    (folder / "learnings.yaml").write_text(text, encoding)
    return load_settings(folder)


def test_a_missing_or_empty_file_gives_the_defaults(tmp_path):
    assert load_settings(tmp_path) == loaded(tmp_path, "# nothing\n") == loaded(tmp_path, "limits:\n") == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_written_settings_replace_only_their_own_defaults(tmp_path, encoding):
    text = "thresholds:\n  stale-days: 60\nignore:\n  files: drafts\n  rules: [secret, encoding]\n"
    expected = Settings(Thresholds(stale_days=60), ignore=Ignore(("drafts",), ("secret", "encoding")))
    assert loaded(tmp_path, text, encoding) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("threshold: {}", "unknown setting threshold; the settings there are thresholds"),
        ("limits: {size: 1}", "unknown setting limits.size"),
        ("limits: {entries: 0}", "limits.entries must be a whole number above 0"),
        ("thresholds: {tasks: yes}", "thresholds.tasks must be a whole number"),
        ("thresholds: {tasks: 1.5}", "thresholds.tasks must be a whole number"),
        pytest.param("thresholds: {tasks: 0x" + "f" * 5000 + "}", "too long", id="overlong number"),
        ("targets: [1]", "targets must be a list of names"),
        ("- a list", "the file must hold `key: value` lines"),
        ("targets: []\n\tlimits: 1", "line 2: not valid YAML"),
        ("targets: 2026-13-45", "not valid YAML"),
        ("targets: !!python/name:os.getcwd", "not valid YAML"),
        ("a: &a [x]\ntargets: *a", "aliases"),
    ],
)
def test_a_bad_setting_is_named_with_its_file(tmp_path, text, cause):
    with pytest.raises(BadInput) as caught:
        loaded(tmp_path, text)
    assert caught.value.code == "bad-settings"
    assert cause in caught.value.message
    assert caught.value.message.startswith(str(tmp_path / "learnings.yaml"))
