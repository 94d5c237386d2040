"""Read a shell command well enough to tell what it does from the data that it does it to.

Whatever might be code counts as fixed: two commands are alike only if it is equal, and it never becomes a parameter.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple


def _split_names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Their arguments are only ever data.
UTILITIES = _split_names(
    "basename cat cd chmod cmp cp cut date diff dirname du echo egrep fgrep file grep gzip head ln ls md5sum mkdir "
    "mv printf pwd rg rm rmdir sha256sum sleep sort stat tail tee touch tr uniq unzip wc which zip"
)
_FILTERS = _split_names("awk gawk sed jq perl")  # all but a file's name may be their program
_INTERPRETERS = _FILTERS | _split_names("sh bash zsh dash python python3 node deno bun ruby php pwsh source .")
_ONLY_CODE = _split_names(
    "ssh xargs sqlite3 psql mysql watch su osascript for case trap let alias declare [[ parallel at"
)
_WRAPPERS = _split_names("sudo env time timeout nohup nice exec command npx uvx do then else elif if while until ! {")
_NESTED = _split_names("gh aws az gcloud openclaw gog")  # subcommands of subcommands
_VERBS = _split_names(
    "add apply build check clean clone commit compose create delete deploy describe disable down drop edit enable exec "
    "export fetch get import init install list logs merge pop pull purge push read reload remove reset restart restore "
    "rm run search send set show start status stop sync test uninstall up update upgrade view write"
)
_CODE_FLAGS = _split_names("-c -e -m -X --eval --command --execute --expression --request -exec -execdir")
# Here-documents, process substitution, arithmetic, backticks, eval, and a pipe into an interpreter.
_UNREADABLE = re.compile(
    r"<<|[<>]\(|\(\(|`|\beval\b|\|\s*(?:sudo\s+)?(?:\w{0,2}sh|python3?|node|perl|sqlite3|psql|mysql|crontab|at)\b(?!\s+\S+\.\w)"
)
# Such as $HOME, $?, ${name:-x} or $(date).
_EXPANSION = r"""\$(?:\w+|[?$!#@*]|\{[\w:=+#%/.-]+\}|\([^()'"\\]*\))"""
_REDIRECT = re.compile(r"[\d&]?[<>]+(?:&[\d-])?")
_OPERATORS = frozenset(["&&", "||", *";|&()\n"])
_STRAY = frozenset("'\"\\$")  # alone, they are the start of something that was not understood
# White space, a comment, a redirection, && or ||, a whole word with its quotes, or else any one character.
_TOKEN = re.compile(
    rf"(?:[ \t]|\\\n)++|\#.*|{_REDIRECT.pattern}|&&|\|\|"
    rf"""|(?:[^\s'"\\$;|&()<>]++|'[^']*+'|"(?:[^"\\$]++|\\[^\n]|{_EXPANSION}|\$(?![({{]))*+"|\\.|{_EXPANSION})++|[\s\S]"""
)
# A word that looks like data: it is quoted, or has a capital, digit or slash, which no subcommand has.
# It is never an address, option, redirection or interpreter.
_VALUE = r"""(?:'[^':]*+'|"[^":$`\\]*+"|(?!python3|sqlite3)(?:[a-z_][a-z_-]*+)?+[A-Z0-9/][\w./@%+,-]*+)(?![^ ;&|\n])"""
_UP_TO_A_VALUE = re.compile(rf"((?:(?!{_VALUE})(?:{_TOKEN.pattern}))*)({_VALUE})?")
_NAMED = re.compile(r"-{0,2}([\w-]+)=")
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]*")
# Its groups are: single-quoted text, double-quoted text, an escaped character, what the shell expands, and bare text.
_PIECE = re.compile(
    rf"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|({_EXPANSION}|^~\w*/?|[*?]|\[[^]]*\]|\{{[^}}]*\}})|([^'"\\$*?[{{]+|.)"""
)
_PLAIN = re.compile(r"[\w./:@%+,=-]+")
_SIMPLE = re.compile(rf"""{_PLAIN.pattern}|'([^']*)'|"([^"$`\\]*)\"""")


class Piece(NamedTuple):
    text: str
    is_data: bool = False  # then the text is a value, without its quotes; otherwise it is shell source
    hint: str = ""  # the option that the value belongs to


class Command(NamedTuple):
    shape: str  # equal for commands that differ only in their data
    heads: tuple[str, ...]  # each program that it runs, with its subcommand or script

    @property
    def programs(self) -> list[str]:
        return [head.partition(" ")[0] for head in self.heads]


class _Position(NamedTuple):
    """Where a word stands within one simple command."""

    head: str = ""
    operands: int = 0
    after: str = ""  # the option or redirection before it


class _Token(NamedTuple):
    pieces: list[Piece]
    following: _Position
    is_doubtful: bool  # it may make code of some other word


class _Stretch(NamedTuple):
    pieces: list[Piece]
    shape: str
    ended: tuple[str, ...]  # the heads of the simple commands that end in it
    following: _Position
    is_doubtful: bool


_START = _Position()
_GAP = Piece(" ")


def split_command(text: str) -> list[Piece]:
    """Split a command into shell source and values. One that cannot be understood is a single piece of source."""
    read = _read_stretch(text, _START)
    return [Piece(text)] if read.is_doubtful and _is_unreadable(text) else read.pieces


@lru_cache(maxsize=256)
def read_command(text: str) -> Command:
    """A command's shape and heads. For speed it is read in stretches between values, which recur and are cached."""
    shape = ""
    heads: tuple[str, ...] = ()
    position = _START
    is_doubtful = False
    for fixed, value in _UP_TO_A_VALUE.findall(text):
        if fixed:
            _, part, ended, position, doubt = _read_stretch(fixed, position)
            shape += part
            heads += ended
            is_doubtful |= doubt
        if not value:
            continue
        following = None if "$" in value or "`" in value else _step_over_value(position)
        if following:
            shape += "\0"
            position = following
        else:
            _, part, ended, position, doubt = _read_stretch(value, position)
            shape += part
            heads += ended
            is_doubtful |= doubt
    if position.head:
        heads += (position.head,)
    return Command(text, heads[:1]) if is_doubtful and _is_unreadable(text) else Command(shape, heads)


@lru_cache(maxsize=2048)
def _read_stretch(text: str, position: _Position) -> _Stretch:
    pieces: list[Piece] = []
    ended = []
    is_doubtful = False
    for word in _TOKEN.findall(text):
        more, following, doubt = _read_token(word, position)
        if not following.head.startswith(position.head):
            ended.append(position.head)
        pieces += more
        position = following
        is_doubtful |= doubt
    shape = "".join(["\0" if piece.is_data else piece.text for piece in pieces])
    return _Stretch(pieces, shape, tuple(ended), position, is_doubtful)


def find_deciding_commands(text: str) -> list[str]:
    """The simple commands whose exit code may be that of the whole: after the last `;`, and last in their pipe."""
    found = [""]
    is_over = False
    for word in _TOKEN.findall(text):
        if word in (";", "\n"):
            is_over = bool(found[-1])
        elif word == "&&":
            found.append("")
        elif word in ("|", "||"):
            found[-1] = ""
        elif word[0] != "#" and word not in ("(", ")") and (word.strip("\\\n\t ") or found[-1]):
            if not is_over:
                found[-1] += word
            elif word.strip() not in ("", "done", "fi", "}"):
                found, is_over = [word], False
    return found


@lru_cache(maxsize=1024)
def _step_over_value(position: _Position) -> _Position | None:
    """The position after a value, or None where what looks like a value may be code."""
    samples = [_read_stretch(word, position) for word in ("a/1", "a1.txt", "'a b'")]
    return samples[0].following if all(each.shape == "\0" for each in samples) else None


def _is_unreadable(text: str) -> bool:
    bare = re.sub(r"""(?s)("(?:\\.|[^"\\])*"|\\.)|'[^']*'""", r"\1", text)
    return (
        bool(_UNREADABLE.search(bare))
        or any(word in _STRAY for word in _TOKEN.findall(text))
        or _is_running_a_value(text)
    )


def _is_running_a_value(text: str) -> bool:
    """Whether a variable is set and then used as code, as in `X='rm a'; $X`."""
    position = _START
    has_value = False
    for word in _TOKEN.findall(text):
        is_assignment = not position.head and (word == "read" or re.match(r"\w+=", word))
        if is_assignment or position.head == "export":
            has_value = True
        if has_value and "$" in word and word[0] not in "'#":
            pieces, _, _ = _read_word(word, position)
            if pieces is None:
                return True
        position = _read_token(word, position).following
    return False


def _read_token(word: str, position: _Position) -> _Token:
    if not _PLAIN.fullmatch(word):
        if word[0] in " \t#" or word.startswith("\\\n"):
            return _Token([_GAP], position, False)
        if word in _OPERATORS or word in _STRAY:
            return _Token([Piece(word)], _START, word not in ("&&", ";", "\n"))
        if _REDIRECT.fullmatch(word):
            return _Token([Piece(word)], position._replace(after="" if "&" in word[1:] else ">"), "<<" in word)
    pieces, head, operands = _read_word(word, position)
    following = _Position(head, min(operands, 3), word if word[0] == "-" or word == "run" else "")
    is_doubtful = "$" in word or "`" in word or word == "eval"
    return _Token([Piece(word)] if pieces is None else pieces, following, is_doubtful)


def _read_word(word: str, position: _Position) -> tuple[list[Piece] | None, str, int]:
    """Its pieces, or None if it may be code; then the head and the number of operands so far."""
    head, operands, after = position
    program = head.partition(" ")[0]
    if after == ">" or (after == "-C" and program in ("git", "make", "tar")):
        return _read_data(word), head, operands
    if program in _ONLY_CODE or (after in _CODE_FLAGS and program not in UTILITIES):
        is_message = after == "-m" and program not in _INTERPRETERS and program not in _ONLY_CODE
        return _read_data(word, "message") if is_message else None, head, operands + 1
    may_assign = word[0] == "-" or not program or program == "export"
    if may_assign and (named := _NAMED.match(word)):
        prefix, name = named[0], named[1]  # such as `--out=` and `out`
        if prefix[:-1] in _CODE_FLAGS or name.endswith(("PATH", "COMMAND", "PRELOAD")):
            return None, head, operands
        return [Piece(prefix), *_read_data(word[named.end() :], name)], head, operands
    if word[0] == "-":
        return None, head, operands
    starts_interpreter = program not in UTILITIES and word != "." and (word in _INTERPRETERS or word in _ONLY_CODE)
    if not program or starts_interpreter:
        is_wrapping = word in _WRAPPERS or word[0].isdigit()  # as both words of `timeout 5` are
        return None, "" if is_wrapping else word.rpartition("/")[2], 0
    option = after[2:] if after.startswith("--") else ""
    if option and word not in _VERBS and program not in _INTERPRETERS:
        return _read_data(word, option), head, operands
    if not _is_subcommand(word, program, operands + 1, after):
        return _read_data(word, option), head, operands + 1
    is_named = _PLAIN.fullmatch(word) and program not in _FILTERS
    return None, f"{head} {word.rpartition('/')[2]}" if is_named else head, operands + 1


def _is_subcommand(word: str, program: str, number: int, after: str) -> bool:
    if program in UTILITIES:
        return program == "printf" and number == 1
    if program in _FILTERS and not re.fullmatch(r"[\w~][\w/~.-]*\.\w+", word.strip("'\"")):
        return True
    if word in _VERBS or after == "run" or (number == 1 and program in _INTERPRETERS):
        return True
    if "." in program:  # a script has no subcommands
        depth = 0
    elif program in _NESTED:
        depth = 2
    else:
        depth = 1
    return number <= depth and bool(_SUBCOMMAND.fullmatch(word))


def _read_data(word: str, hint: str = "") -> list[Piece]:
    """A word's literal parts are values. What the shell expands is not, and neither is the host of an address."""
    if "://" not in word and (simple := _SIMPLE.fullmatch(word)):
        return [Piece(simple[simple.lastindex or 0], True, hint)]
    pieces: list[Piece] = []
    for text, is_data in _split_word(word):
        if is_data and pieces and pieces[-1].is_data:
            text = pieces.pop().text + text
        pieces.append(Piece(text, is_data, hint))
    if pieces and pieces[0].is_data and (host := re.match(r"\w+://[\w.:-]+(?:/|\Z)", pieces[0].text)):
        pieces[:1] = [Piece(host[0]), Piece(pieces[0].text[host.end() :], True, hint or "path")]
    return pieces


def _split_word(word: str) -> Iterator[tuple[str, bool]]:
    """Each part of a word, and whether it is literal data."""
    for found in _PIECE.finditer(word):
        _, double_quoted, _, expansion, _ = found.groups()
        if double_quoted is None:
            is_query_mark = expansion == "?" and "://" in word
            yield found[found.lastindex or 0], expansion is None or is_query_mark
            continue
        for escaped, expanded, literal in re.findall(rf'(?s)\\([$`"\\])|({_EXPANSION})|([^\\$]+|.)', double_quoted):
            yield (f'"{expanded}"', False) if expanded else (escaped or literal, True)
        if not double_quoted:
            yield "", True
