"""Score `find_secrets`, gitleaks and detect-secrets on the table in tests/secret_cases.py.

Usage: secrets_compared.py [GITLEAKS [DETECT_SECRETS]], the paths of those programs. Each runs offline with its default
rules, on one file for each case. Any finding in a secret's file counts as a catch for them; we must remove all of it.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from learnings.base.secrets import find_secrets

sys.path.insert(0, str(Path(__file__).parents[1]))
import secret_cases
from secret_cases import Case, build_case

PARTS = {
    "first": (secret_cases.SECRETS, secret_cases.INNOCENT),
    "later": (secret_cases.LATER_SECRETS, secret_cases.LATER_INNOCENT),
    "all": (secret_cases.SECRETS + secret_cases.LATER_SECRETS, secret_cases.INNOCENT + secret_cases.LATER_INNOCENT),
}


def is_flagged(case: Case) -> bool:
    found = [case.text[start:end] for start, end, _ in find_secrets(case.text)]
    if not case.secrets:
        return bool(found)
    # A Telegram token keeps the bot's public number, so only the last 30 characters of a secret must go.
    return all(any(secret[-30:] in each for each in found) for secret in case.secrets)


def run_gitleaks(program: str, folder: Path) -> set[str]:
    report = folder.parent / "report.json"
    command = [program, "detect", "--no-git", "--exit-code", "0", "--source", str(folder), "--report-path", str(report)]
    subprocess.run(command, check=True, capture_output=True)
    return {Path(finding["File"]).stem for finding in json.loads(report.read_bytes())}


def run_detect_secrets(program: str, folder: Path) -> set[str]:
    command = [program, "--cores", "1", "scan", "--all-files", "--no-verify"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return {Path(name).stem for name in json.loads(done.stdout)["results"]}


def print_scores(tool: str, flagged: set[str]) -> None:
    for part, sides in PARTS.items():
        counts = [(len(flagged.intersection(side)), len(side)) for side in sides]
        caught, false = (f"{count}/{total} ({count / total:.1%})" for count, total in counts)
        print(f"{tool:15} {part:6} caught {caught:17} false {false}")


def compare_tools(gitleaks: str = "gitleaks", detect_secrets: str = "detect-secrets") -> None:
    templates = {str(number): each for number, each in enumerate(each for side in PARTS["all"] for each in side)}
    print_scores("learnings", {each for each in templates.values() if is_flagged(build_case(each))})
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "cases")
        folder.mkdir()
        for name, template in templates.items():
            (folder / f"{name}.md").write_text(build_case(template).text + "\n", encoding="utf-8")
        for program, run in ((gitleaks, run_gitleaks), (detect_secrets, run_detect_secrets)):
            if path := shutil.which(program):
                print_scores(Path(path).name, {templates[name] for name in run(str(Path(path).absolute()), folder)})
            else:
                print(f"{program} is not installed")


if __name__ == "__main__":
    compare_tools(*sys.argv[1:])
