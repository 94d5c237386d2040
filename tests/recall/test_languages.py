import subprocess
import sys

import pytest

from support import entry

A, B = "ERR-20260302-AAA", "ERR-20260302-BBB"


@pytest.mark.parametrize(
    ("summary", "query", "marked"),
    [
        ("การสำรองข้อมูลล้มเหลวเพราะดิสก์เต็ม", "สำรองข้อมูล", "สำรองข้อมูล"),
        ("การสำรองข้อมูลล้มเหลวเพราะดิสก์เต็ม", '"ล้มเหลว"', "ล้มเหลว"),
        ("ການສຳຮອງຂໍ້ມູນລົ້ມເຫຼວ", "ຂໍ້ມູນ", "ຂໍ້ມູນ"),
        ("ការបម្រុងទុកទិន្នន័យបានបរាជ័យ", "ទិន្នន័យ", "ទិន្នន័យ"),
        ("ဒေတာသိမ်းဆည်းမှုမအောင်မြင်ပါ", "သိမ်းဆည်း", "သိမ်းဆည်း"),
        ("Резервная копия не создалась из-за ошибки диска", "ошибка", "ошибки"),
        ("Ночной отчёт не отправлен", "отчеты", "отчёт"),
        ("Die Dateien sind verschwunden", "Datei", "Dateien"),
        ("Das Haus ist kalt", "Häusern", "Haus"),
        ("Rechnungen doppelt verschickt", "Rechnung", "Rechnungen"),
        ("Die Dateien sind verschwunden", "Datei OR Ordner", "Dateien"),
        ("Las conexiones con el servidor fallaron", "conexión", "conexiones"),
        ("Les journaux ne sont pas envoyés", "journal", "journaux"),
    ],
)
def test_search_finds_a_word_inside_a_run_or_in_another_form(space, summary, query, marked):
    space.write("ERRORS.md", entry(A, summary), entry(B, "The kettle is broken"))
    [hit] = space.json("search", query)["hits"]
    assert (hit["id"], [hit["snippet"][start:end] for start, end in hit["highlights"]]) == (A, [marked])


def test_a_german_entry_does_not_change_how_english_is_stemmed(space):
    space.write("ERRORS.md", entry(A, "Die Dateien sind verschwunden"), entry(B, "The counter is broken"))
    assert space.json("search", "count", code=None)["hits"] == []


def test_an_english_search_loads_no_other_stemmer(space):
    space.write("ERRORS.md", entry(B, "The kettle is broken"))
    command = [sys.executable, "-X", "importtime", "-m", "learnings", "search", "kettles", "-w", space.root]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert B in done.stdout
    assert "snowball" not in done.stderr


@pytest.mark.parametrize(
    ("held", "rule", "warnings"),
    [
        ("删除前先备份。", "删除之前要先备份。", 1),
        ("不要用表格，少用表情，回复保持简短，先给结论再给理由。", "不要用表格。", 1),
        ("No tables, few emoji, short replies, and the conclusion first.", "Do not use tables.", 1),
        ("删除前先备份。", "周五提醒我浇花。", 0),
    ],
)
def test_a_short_rule_that_the_boot_file_holds_draws_a_warning(space, held, rule, warnings):
    space.write("ERRORS.md", entry(B, "The kettle is broken"))
    (space.root / "AGENTS.md").write_text(f"- {held}\n", encoding="utf-8")
    name = space.json("propose", rule, "--owner-asked")["id"]
    found = space.json("apply", name, "--dry-run")["warnings"]
    assert [warning[:24] for warning in found] == ["It resembles AGENTS.md:1"] * warnings


def test_german_is_known_although_its_only_small_word_is_english_too(space):
    space.write("ERRORS.md", entry("ERR-20260302-AAA", "Falsche Rechnungen an Kunden geschickt"))
    assert "ERR-20260302-AAA" in space.run("search", "Rechnung").output
