"""What the guards stop and say. Every upper-case name here also goes to the plugin, as JSON.

Patterns must mean the same to Python and JavaScript. One for a command matches from the start of its *line*: its words
without quotes, joined by spaces, with `␣` for the white space inside a word. So quoted text never looks like an option.
"""

from typing import Any

from learnings.base.secrets import shapes
from learnings.hosts import registry
from learnings.hosts.host import IDENTITY_FILES


def _match_options(with_values: str) -> str:
    """A pattern for any run of options. Those in `with_values` take the next word too."""
    return rf"(?: (?:{with_values}) [^-\s]\S*| -\S*)*"


def _require_word(word: str) -> str:
    """A lookahead for this word anywhere before a `--`."""
    return rf"(?=(?: (?!-- )\S+)*? (?:{word})(?: |$))"


def _forbid_word(word: str) -> str:
    return f"(?!{_require_word(word)})"


_SHELL = r"(?:ba|z|da|k|fi)?sh"
_GIT = "git" + _match_options("-[cC]|--git-dir|--work-tree")
READS_SCRIPT = rf"{_SHELL}(?:(?: -[a-zA-Z-]*)*$|(?: -\w+)* (?:-\w*s|/dev/stdin)(?: |$))"

# Words that only start the command after them.
WRAPPERS = [
    r"\w+=\S*(?: \w+=\S*)*|if|then|elif|else|while|until|do|!|\{|builtin|busybox|nohup|setsid",
    r"command(?! -[vV])(?: -p)?",
    "(?:sudo|doas)" + _match_options("-[ughpCDRTU]|--user|--group"),
    "(?:env|exec|time|nice|ionice|stdbuf|npx|bunx|uvx)" + _match_options("-[uCacn]"),
    "xargs" + _match_options("-[IdnPLsaE]"),
    "timeout" + _match_options("-[sk]") + r" \S+",
    r"find(?: \S+)*? -(?:exec|execdir)",
    r"(?:uv|poetry|pipenv) run|bundle exec|python[\d.]* -m",
    r"(?:docker|podman|docker-compose)(?: compose)? exec" + _match_options("-[uew]") + r" \S+",
    r"kubectl(?: \S+)*? --",
]
# Words after which the rest is a script of its own.
SCRIPT_RUNNERS = [
    _SHELL + _match_options("-\\w*o") + r"? -(?=[a-z]*c)[a-z]+",
    r"su(?: \S+)*? -c",
    "eval",
    "watch" + _match_options("-n"),
    "ssh" + _match_options("-[bcEFiJlLopRD]") + r" \S+",
]
PRINTS = r"(?:echo|printf)(?: |$)"
# Commands that change the files that they name: all of them, or the last.
WRITES_ALL = rf"(?:tee|rm|mv|truncate|unlink) |(?:sed|perl){_require_word('-[0-9Eanprsuwlz]*i[^ ]*|--in-place[^ ]*')}"
WRITES_ALL += rf"|{_GIT} (?:mv|rm{_forbid_word('--cached')}) "
WRITES_ALL += r"|(?:(?:Set|Add|Clear)-Content|(?:Remove|Move|Rename)-Item|Out-File|Tee-Object) "
WRITES_LAST = r"(?:cp|mv|ln|install|Copy-Item) "
# Commands that name the file in an option.
WRITES_NAMED = r"(?:curl(?: \S+)*? (?:-[a-zA-Z]*o|--output) |wget(?: \S+)*? -[a-zA-Z]*O |dd(?: \S+)*? of=)(\S+)"

# `after` must match an earlier command of its pipeline, and `sql` one of its words or its input.
COMMANDS: list[dict[str, str]] = [
    {
        "rule": "rm-recursive-force",
        "line": "rm"
        + _require_word("-(?=[a-zA-Z]*[rR])[a-zA-Z]+|--recursive")
        + _require_word("-(?=[a-zA-Z]*f)[a-zA-Z]+|--force"),
    },
    {"rule": "rm-recursive-force", "line": "Remove-Item" + _require_word("-Recurse") + _require_word("-Force")},
    {
        "rule": "git-push-force",
        "line": _GIT
        + " push"
        + _require_word(r"-(?=[a-z]*f)[a-z]+|--force|--mirror|\+\S+")
        + _forbid_word("-n|--dry-run"),
    },
    {
        "rule": "git-reset-hard-remote",
        "line": _GIT
        + " reset"
        + _require_word("--hard")
        + _require_word(r"(?:(?:refs/)?remotes/\S+|(?:origin|upstream)(?:/\S+)?|\S*@\{u(?:pstream)?\}|FETCH_HEAD)"),
    },
    {
        "rule": "git-clean-force",
        "line": _GIT
        + " clean"
        + _require_word("-(?=[a-zA-Z]*[fdxX])[a-zA-Z]+|--force")
        + _forbid_word("-(?=[a-zA-Z]*n)[a-zA-Z]+|--dry-run"),
    },
    {"rule": "db-drop", "line": "dropdb" + _forbid_word("--help|--version") + " |mysqladmin" + _require_word("drop")},
    {
        "rule": "db-drop",
        "line": r"(?:psql|pgcli|mysql|mariadb|sqlite3?|duckdb|sqlcmd|clickhouse\S*|cockroach|turso|wrangler)(?: |$)",
        "sql": r"(?:^|;|^-[ceQ]|^--\w+=)\s*(?:drop\s+(?:database|schema|table)|truncate)\s",
    },
    {"rule": "chmod-777", "line": "chmod" + _match_options("--reference") + r" (?:0*777|(?:a|ugo)[+=]rwx) "},
    {
        "rule": "curl-pipe-shell",
        "line": rf"{READS_SCRIPT}|(?:python[\d.]*|node|perl|ruby)(?:$| -(?: |$))",
        "after": "(?:curl|wget) ",
    },
    {"rule": "curl-pipe-shell", "line": rf"(?:{_SHELL}|eval|source|\.)(?: -\S+)* (?:[$<]\(|`)␣?(?:curl|wget)␣"},
    {
        "rule": "history-rewrite",
        "line": rf"(?:{_GIT} filter-(?:branch|repo)|git-filter-repo|bfg|java -jar \S*bfg\S*)(?= |$)"
        + _forbid_word("-h|--help|--version|--analyze|--dry-run"),
    },
]
SQL_ASIDES = r"'[^']*'|--\s[^\n]*|/\*[^*]*\*/"

_HOSTS = [host for host in registry.HOSTS if "guard" not in host.unsupported_parts]
_NOT_BOOT_FILES = (*IDENTITY_FILES, registry.TEMPLATES.notes_file, registry.TEMPLATES.first_chat_file)
_INSTRUCTIONS = dict.fromkeys(name for host in _HOSTS for name in (*host.instruction_files, *host.nested_instructions))
# Relative to the workspace. `*` stays within a folder, `**` does not, and a folder stands for all that is in it.
PATHS = {
    "identity-file": [*IDENTITY_FILES],
    "boot-file": [*(name for name in _INSTRUCTIONS if name not in _NOT_BOOT_FILES), "memory/knowledge/INDEX.md"],
    "memory-file": [registry.TEMPLATES.notes_file],
    "protected-path": ["learnings.yaml", *(pattern for host in _HOSTS for pattern in host.setting_patterns)],
}

# Tools, in lower case, and their arguments.
SHELL_TOOLS = ["bash", "exec", "monitor", "powershell"]
WRITE_TOOLS = ["write", "edit", "multiedit", "notebookedit", "apply_patch"]
PATH_KEYS = ["path", "file_path", "filePath", "notebook_path"]
TEXT_KEYS = ["content", "new_string", "newText", "new_source"]
PATCH_KEYS = ["input", "command"]  # the second under the Codex runtime
THIS_FOLDER = r"^\$(?:PWD|\{PWD\}|\(pwd\))(?=/|$)"
OLD_TEXT_KEYS = ["old_string", "oldText"]
MESSAGE_TOOL = "message"  # OpenClaw's, whose `message` is a reply too
PATCH_FILE = r"\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(\S.*)"

# For the maintainer's own checks.
SPACES = r"[\x00-\x20\xa0\u3000]+"
WORD = r"[A-Za-z0-9]+"  # Chinese has no spaces, so there a phrase may start anywhere
SHELL_WORD = r"[A-Za-z0-9_-]+"
MENTIONS = r"(?:echo|printf|[ef]?grep|rg|git (?:grep|log)|man|which|type|command|learnings|Write-\w+)(?: |$)"
RUNS_FILE = rf"(?:{_SHELL}|source|\.|python[\d.]*|node|perl|ruby|pwsh)(?: (?!-n )-\S+)* (?=[^-\s][^\s␣]*(?: |$))"
STORE_VERSION = 1
CHECKS_FILE = "checks.json"
FIRINGS_FILE = "firings.jsonl"
SESSIONS_FOLDER = "sessions"

_shapes, _stand_ins = shapes()
# A value after a telling name counts only if it has letters and digits: code says `password=password` all the time.
_NAMED = (
    r"(?i:passw(?:or)?d|passphrase|secret|token|api[_ -]?key|access_key|密码|口令|密钥|令牌)(?i:[_-]?key)?"
    r"""["'*`]{0,2}(?:[ \t]{0,3}[:=：][ \t]{0,3}| is |是)(?:\*\* ?)?["'`]?"""
    r"(?=[\w!@#%^&+/=~-]{0,200}\d)(?=[\w!@#%^&+/=~-]{0,200}[A-Za-z])([\w!@#%^&+/=~-]{10,400})(?![\w!@#%^&+/=~(\[<-]|\.\w)"
)
SECRETS = [*_shapes, (_NAMED, "password or key")]
STAND_INS = _stand_ins + r"|(?i:example|^(?:pass|password|token|secret|postgres|root|guest)$|^(?:test|fake|dummy))"
SAMPLE_FILES = r"\.(?:example|sample|template)$"

_TESTS = (
    r"(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|playwright)(?: |$)|node --test"
    r"|[\w-]*test[\w-]*\.\w+(?: |$)|(?:(?:ba)?sh|node|python[\d.]*) \S*test"
    r"|(?:make|just|npm|pnpm|yarn|bun|deno|cargo|go|mvnw?|gradlew?|dotnet|swift|mix|rake|ng)"
    r"(?: \S+)*? (?:test|check|verify|e2e|ci$)"
)
_BUILDS = r"(?:make|tsc|ninja|cmake|build|gcc|clang|javac|mvnw?|gradlew?)(?: |$)|\S+(?: run)? (?:build|compile)"
_CI = r"gh (?:run|pr checks)"
# `shown_by` is the commands that bear a claim out. With `or_a_look`, so does any look after the last write.
CLAIMS: list[dict[str, Any]] = [
    {
        "says": (
            r"\b(?:tests|test suite) (?:(?:now|all|are|is|still) )*(?:pass(?:es|ed|ing)?|green)\b"
            r"|测试(?:已经?|全部|都|均)*通过"
        ),
        "shown_by": f"{_TESTS}|{_CI}",
        "or_a_look": False,
    },
    {
        "says": r"\bbuild (?:(?:now|is) )*(?:pass(?:es|ed|ing)|green|succeed(?:s|ed))\b|(?:构建|编译)已?(?:成功|通过)",
        "shown_by": f"{_BUILDS}|{_TESTS}|{_CI}",
        "or_a_look": False,
    },
    {
        "says": (
            r"\b(?:everything works|works now|now works|fully working|all done|done and (?:tested|verified)"
            r"|ready to (?:merge|ship|deploy|publish)|fixed (?:it|the (?:bug|issue|problem))|I(?:'ve| have)? verified"
            r"|(?:task|work|job|bug|issue|problem|fix|implementation|everything) is (?:now )?"
            r"(?:complete|done|finished|fixed|resolved)(?! by))\b"
            r"|已经?(?:修复|验证|全部完成)|任务已?完成"
        ),
        "shown_by": f"{_TESTS}|{_CI}",
        "or_a_look": True,
    },
]
HEDGES = (
    r"\b(?:not|never|if|once|until|when|whether|unless|should|may|might|ensure|make sure"
    r"|unverified|untested|unchecked|earlier|said|says)\b|n['’]t\b|[?？]|未|没有|如果|是否|应该|可能"
)
QUOTATIONS = r'```[\s\S]*?```|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|(?:^|\n)>[^\n]*'
SENTENCES = r"[^.!?;\n。！？；]+[?？]?"
NO_LOOK = r"(?:echo|printf|cd|true|:|sleep|export|mkdir|touch|cp|mv|rm|tee|sed -i|git (?:add|commit|push))(?: |$)"
LOOKING_TOOLS = r"read|grep|fetch|browser|image|pdf|screenshot|snapshot|get|list|status"
DELEGATING_TOOLS = ["task", "agent", "sessions_spawn"]  # their checks cannot be seen from here
FAILED_OUTPUT = r"\b[1-9]\d* (?:failed|failing)\b|(?:^|\n)FAIL"  # `pytest | tail` exits 0

_PROPOSE = 'To change how you work, run `learnings propose "RULE" --from ID`, and the maintainer decides.'
MESSAGES = {
    "identity-file": "{subject} is an identity file, which only the maintainer edits. " + _PROPOSE,
    "boot-file": "{subject} is loaded as instructions, so the maintainer approves each change. " + _PROPOSE,
    "memory-file": "{subject} is loaded as instructions. Keep a note in the day's file under memory/. " + _PROPOSE,
    "guard-file": "{subject} belongs to the guards, which only the maintainer changes.",
    "secret": "This would write a possible {subject}. Write where it is kept, not its value.",
    "protected-path": "{subject} is a protected path. Is this change intended?",
    "rm-recursive-force": "This deletes a whole tree without asking. Name the files, or move the folder aside.",
    "git-push-force": "This can erase other people's commits. Use --force-with-lease.",
    "git-reset-hard-remote": "This throws away local commits and edits. Rebase or merge instead.",
    "git-clean-force": "This deletes files that git cannot bring back. List them with `git clean -n`, then name them.",
    "db-drop": "This destroys stored data. Ask the maintainer to run it.",
    "chmod-777": "This lets every account change the file. Give only the access that is needed.",
    "curl-pipe-shell": "This runs a download unread. Save it to a file, and read that first.",
    "history-rewrite": "This rewrites the repository's history for everyone. Ask the maintainer to run it.",
    "long-reply": (
        "This reply is about {subject}. Put the detail in a file, or in `learnings handoff put`, "
        "and answer with its path and a short summary."
    ),
    "unchecked-claim": (
        'You wrote "{subject}", but no successful check in this turn shows it. '
        "Check it and report the result, or say that it is unchecked."
    ),
    "broken-handoff": "Mend this hand-off. {subject}",
}
BEFORE_COMPACTION = (
    "Keep in the summary: each correction from the user, each failure and its fix, and each decision with its reason. "
    "List those that are not yet recorded with `learnings log` or `learnings fact add`, as still to do."
)
ABOUT_LAST_REPLY = "About your last reply:"
REMINDER = "Keep to this rule:"
REPLY_BROKE = "Your last reply broke this rule, so keep to it from now on:"
SEND_AGAIN = "Write your whole reply again, keeping to this rule:"
NOT_SENT = "This message was not sent. Send it again, keeping to this rule:"
NOT_DELIVERED = "This message of yours was never delivered, so give what it says in your next reply:"
FOR_HELPERS = "Keep your final reply to about {subject} tokens. Put longer work in a file, and give its path."
