"""Read a PRD in the format of OpenForge 1.1."""

import re
from collections.abc import Iterator
from itertools import combinations, product

from learnings.extras.prd.outline import Piece, Section, split_sections
from learnings.extras.prd.paths import has_overlap
from learnings.extras.prd.plan import CHECK_SECONDS, TIER_BUDGETS, Alias, Check, Phase, Plan, Task
from learnings.extras.prd.yaml_lines import ID, Complaints, Value, read_yaml

_CHECKBOX = r"\s*[-*+]\s+\[(?P<tick>[ xX]?)\](?:\s+(?P<text>.*))?"  # - [ ] Write the draft
_VERSION_2 = r"###\s+Phase:|\*\*Gate:?\*\*"  # lines that only OpenForge 2 writes
_REQUIRED = {"objective": "## Objective", "in scope": "### In Scope", "routing": "## Routing"}
_OPTIONAL = ("problem", "scope", "out of scope", "stage validators", "acceptance criteria")
_ABSENT = Section(1, 0, "", [])


def parse_prd(text: str, complaints: Complaints) -> Plan | None:
    parts = split_sections(text, complaints)
    if complaints.errors or _is_version_2(parts, complaints):
        return None
    title = next((part for part in parts if part.level == 1 and re.match(r"(?i)PRD:\s*\S", part.title)), None)
    if not title:
        complaints.error(1, "this is no PRD: it must start with `# PRD: <title>`; `learnings prd draft` writes one")
        return None
    named = _index_sections(parts, complaints)
    aliases = _parse_aliases(named["routing"], complaints)
    phases = [_parse_phase(part, aliases, complaints) for part in parts if _is_phase(part)]
    _check_phases(phases, complaints)
    request = re.search(r"(?im)^\W*Resolves\W+([\w-]+)", title.text)
    return Plan(
        title=title.title[len("PRD:") :].strip(),
        objective=named["objective"].text,
        aliases=aliases,
        phases=tuple(sorted(phases, key=lambda phase: phase.stage)),
        stage_validators=dict(_parse_stage_validators(named["stage validators"], phases, complaints)),
        problem=named["problem"].text,
        in_scope=named["in scope"].bullets,
        out_of_scope=named["out of scope"].bullets,
        criteria=named["acceptance criteria"].bullets,
        request=request[1] if request else "",
    )


def _is_phase(part: Section) -> bool:
    return part.level == 2 and part.name.startswith("phase:")


def _is_version_2(parts: list[Section], complaints: Complaints) -> bool:
    """If it is, this also adds the complaint."""
    pieces = [piece for part in parts for piece in part.pieces]
    sign = next((piece for piece in pieces if re.match(_VERSION_2, piece.text.lstrip("- "))), None)
    if not sign or any((piece.label or "").startswith("phase:") for piece in pieces):
        return False
    remedy = "write `## Phase: NAME` with YAML blocks, as in OpenForge 1.1 and `learnings prd draft`"
    complaints.error(sign.line, f"this is the prose format of OpenForge 2, which is not supported; {remedy}")
    return True


def _index_sections(parts: list[Section], complaints: Complaints) -> dict[str, Section]:
    """The known sections by name, with an empty section for each that is absent."""
    named = dict.fromkeys([*_REQUIRED, *_OPTIONAL], _ABSENT)
    for part in parts:
        if part.name in named:
            if named[part.name] is not _ABSENT:
                complaints.error(part.line, f"a second section is called {part.title}; join the two")
            named[part.name] = part
        if _is_phase(part):
            continue
        for piece in part.pieces:
            is_ours = re.match(r"(?:task|phase|routing|stage-validators)\b", piece.label or "")
            if is_ours and is_ours[0] != part.name.replace(" ", "-"):
                complaints.error(piece.line, f"`{piece.info}` would be ignored here; check the heading above it")
    for name, heading in _REQUIRED.items():
        if not named[name].text:
            complaints.error(named[name].line, f"the section `{heading}` is missing or empty; add it")
    return named


def _read_block(part: Section, label: str, complaints: Complaints) -> Value | None:
    blocks = [piece for piece in part.pieces if re.fullmatch(rf"{re.escape(label)}(?::{ID})?", piece.label or "")]
    for extra in blocks[1:]:
        complaints.error(extra.line, f"a second `yaml {label}` block; join the two")
    if not blocks and (part.text or _is_phase(part)):
        complaints.error(part.line, f"`## {part.title}` needs a block that opens with ```yaml {label}")
    if not blocks:
        return None
    return read_yaml(blocks[0].body, label, blocks[0].line + 1, complaints)


def _parse_aliases(part: Section, complaints: Complaints) -> dict[str, Alias]:
    block = _read_block(part, "routing", complaints)
    if block is None:
        return {}
    written = block.fields(["aliases"])["aliases"]
    if written.is_mapping and not written.pairs():
        written.error("routing needs at least one alias")
    return {name: _parse_alias(value) for name, value in written.pairs().items()}


def _parse_alias(value: Value) -> Alias:
    keys = value.fields(["agent"], ["fallback", "context", "tier"])
    tier = keys["tier"].choice(list(TIER_BUDGETS))
    return Alias(keys["agent"].text(), keys["fallback"].text(), keys["context"].number(), tier)


def _parse_phase_id(part: Section) -> str:
    return part.title[len("Phase:") :].strip()


def _parse_phase(part: Section, aliases: dict[str, Alias], complaints: Complaints) -> Phase:
    name = _parse_phase_id(part)
    if not re.fullmatch(ID, name):
        complaints.error(part.line, f"{name!r} is no ID; use lower-case letters, digits, - and _")
    block = _read_block(part, f"phase:{name}", complaints)
    if block is None:
        return Phase(name, 0, (), line=part.line)
    keys = block.fields(["stage", "executor"], ["validator", "validator_timeout"])
    alias = keys["executor"].text()
    if alias and aliases and alias not in aliases:
        keys["executor"].error(f"routing has no alias {alias!r}; its aliases are {', '.join(aliases)}")
    command = keys["validator"].text()
    seconds = keys["validator_timeout"].number(CHECK_SECONDS)
    validator = Check(command, seconds, line=keys["validator"].line) if command else None
    errors_before = len(complaints.errors)
    parsed = [_parse_task(pieces, alias, complaints) for pieces in _group_task_pieces(part, complaints)]
    tasks = tuple(task for task in parsed if task)
    if not tasks and not validator and len(complaints.errors) == errors_before:
        complaints.error(part.line, f"phase {name} has nothing to do; add a `- [ ]` task with its block")
    return Phase(name, keys["stage"].number(), tasks, validator, line=part.line)


def _group_task_pieces(part: Section, complaints: Complaints) -> list[list[Piece]]:
    """Each checkbox with what follows it."""
    groups: list[list[Piece]] = []
    for piece in part.pieces:
        if piece.info is None and re.fullmatch(_CHECKBOX, piece.text):
            groups.append([piece])
        elif piece.label == f"phase:{_parse_phase_id(part)}":
            continue
        elif groups:
            groups[-1].append(piece)
        elif piece.label is not None:
            complaints.error(piece.line, f"`{piece.info}` belongs to no task; put a `- [ ]` line above it")
    return groups


def _parse_task(pieces: list[Piece], alias: str, complaints: Complaints) -> Task | None:
    first = pieces[0]
    blocks = [piece for piece in pieces if piece.label is not None]
    box = re.fullmatch(_CHECKBOX, first.text)
    assert box
    label = blocks[0].label if blocks else None
    if not label or not label.startswith("task:"):
        complaints.error(first.line, "this task has no block; add one under it that opens with ```yaml task:ID")
        return None
    for extra in blocks[1:]:
        complaints.error(extra.line, f"`{extra.info}` belongs to no task; put a `- [ ]` line above it")
    block = read_yaml(blocks[0].body, label, blocks[0].line + 1, complaints)
    if block is None:
        return None
    keys = block.fields(["id"], ["reads", "produces", "checks", "check"])
    name = keys["id"].identifier()
    if name and name != label.removeprefix("task:"):
        keys["id"].error(f"the ID {name} differs from the block's label, {label}; make them equal")
    if box["tick"].strip():
        complaints.warn(first.line, f"task {name} is ticked, but runs all the same; remove it if it is done")
    prose = [piece.text for piece in pieces[1:] if piece.label is None]
    text = "\n".join([box["text"] or "", *prose]).strip()
    if not text:
        complaints.error(first.line, "this task says nothing; describe it after the checkbox")
    checks = tuple(_parse_check(item) for key in ("checks", "check") for item in keys[key].items())
    return Task(name, text, alias, keys["reads"].paths(), keys["produces"].paths(), checks, line=first.line)


def _parse_check(item: Value) -> Check:
    if item.is_mapping:
        keys = item.fields(["run"], ["timeout_seconds", "working_dir"])
        folders = keys["working_dir"].paths()
        folder = folders[0].rstrip("/") if folders else "."
        check = Check(keys["run"].text(), keys["timeout_seconds"].number(CHECK_SECONDS), folder, line=item.line)
    else:
        check = Check(item.text(), line=item.line)
    if not check.command:
        item.error("this check has no command; write one, or remove it")
    return check


def _parse_stage_validators(part: Section, phases: list[Phase], complaints: Complaints) -> Iterator[tuple[int, Check]]:
    block = _read_block(part, "stage-validators", complaints)
    if not block:
        return
    stages = {str(phase.stage) for phase in phases}
    for stage, value in block.pairs().items():
        if stage in stages and value.text():
            yield int(stage), Check(value.text(), line=value.line)
        elif value.text() and "0" not in stages:
            complaints.strict(value.line, f"no phase has stage {stage}, so this validator would never run")


def _check_phases(phases: list[Phase], complaints: Complaints) -> None:
    if not phases:
        complaints.error(1, "there is no phase; add a section `## Phase: NAME`")
    check_unique([(phase.id, phase.line) for phase in phases], "phase", complaints)
    check_unique([(task.id, task.line) for phase in phases for task in phase.tasks], "task", complaints)
    for first, second in combinations(phases, 2):
        if first.stage == second.stage:
            _check_overlap(first, second, complaints)


def _check_overlap(first: Phase, second: Phase, complaints: Complaints) -> None:
    for one, other in product(first.tasks, second.tasks):
        for mine, theirs in product(one.produces, other.produces):
            if has_overlap(mine, theirs):
                problem = f"phases {first.id} and {second.id} overlap in stage {first.stage}: {mine} and {theirs}"
                complaints.strict(other.line, f"{problem}; give one a later stage, or other paths")


def check_unique(names: list[tuple[str, int]], what: str, complaints: Complaints) -> None:
    first: dict[str, int] = {}
    for name, line in names:
        if name and name in first:
            complaints.error(line, f"the {what} at line {first[name]} is called {name} too; rename one")
        first.setdefault(name, line)
