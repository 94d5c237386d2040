"""One valid document for each contract, and ways to break them."""

import copy

FINDING = {
    "id": "F-1",
    "severity": "high",
    "title": "Two links are dead",
    "summary": "They lead to the old blog.",
    "failureScenario": "A reader gets a 404.",
    "confidence": "high",
    "location": {"file": "digest.md", "line": 4},
    "evidence": [{"kind": "url", "ref": "https://example.com/old"}],
}
_BODIES = {
    "finding": FINDING,
    "review": {
        "target": "digest.md",
        "dimension": "links",
        "verdict": "block",
        "findings": [{"schema": "finding.v1", "producedBy": "checker", **FINDING}],
        "summary": "Two of 14 links are dead.",
    },
    "research": {
        "summary": "Links are best checked with HEAD.",
        "sources": [{"kind": "docs", "title": "HEAD", "url": "https://example.com/head", "finding": "It has no body."}],
    },
    "fact": {
        "id": "fact-0001",
        "type": "convention",
        "scope": "project",
        "title": "Prices are in euros",
        "body": "Most readers are in Europe.",
        "confidence": "high",
        "source": "owner",
        "created": "2026-03-02",
        "expires": None,
    },
    "adr": {
        "number": 1,
        "title": "Send on Mondays",
        "status": "accepted",
        "date": "2026-03-02",
        "context": "Friday's issue is seldom opened.",
        "options": [{"name": "Monday", "pros": ["read"], "cons": []}, {"name": "Friday", "pros": [], "cons": []}],
        "decision": "Monday.",
    },
    "plan": {
        "goal": "Send the digest",
        "waves": [{"id": "draft", "gate": {}, "tasks": [{"id": "a", "description": "Draft it", "agent": "writer"}]}],
    },
    "requirement": {
        "id": "R-1",
        "kind": "functional",
        "title": "Links open",
        "acceptanceCriteria": [{"given": "a draft", "when": "it is sent", "then": "each link opens"}],
        "priority": "must",
    },
    "risk": {
        "id": "K-1",
        "title": "The mailer closes",
        "category": "vendor",
        "probability": 0.1,
        "impactEur": 500,
        "mitigation": "Export the list monthly.",
        "owner": "maintainer",
        "status": "open",
    },
    "estimate": {
        "scope": "A new template",
        "items": [{"label": "Layout", "optimistic": 1, "likely": 2, "pessimistic": 5, "unit": "hours"}],
        "assumptions": ["The logo stays."],
    },
    "compliance-check": {
        "controlId": "opt-out",
        "jurisdiction": "eu",
        "instrument": "House rules",
        "requirement": "Each issue has an opt-out link.",
        "status": "compliant",
        "rationale": "It is in the footer.",
        "assessedOn": "2026-03-02",
        "disclaimer": "Automated technical assessment. Not legal advice.",
    },
    "handoff": {
        "wave": "draft",
        "status": "complete",
        "artifacts": [{"path": "digest.md", "schema": "markdown"}],
        "summary": "The draft is ready.",
    },
    "tracker-item": {
        "provider": "github",
        "sourceId": "#4",
        "title": "Mend the footer",
        "type": "bug",
        "state": "ready",
        "nativeState": "open",
        "createdAt": "2026-03-02T08:15:00Z",
    },
}


def example(name, /, *without, **changes):
    whole = {"schema": f"{name}.v1", "producedBy": "checker", **copy.deepcopy(_BODIES[name]), **changes}
    return {key: value for key, value in whole.items() if key not in without}


VALID = [example(name) for name in _BODIES]
# Each with the one field that is at fault.
BROKEN = [
    (example("review", verdict="fine"), "verdict"),
    (example("review", "summary"), "summary"),
    (example("review", summary=""), "summary"),
    (example("review", findings=[example("finding", severity="huge")]), "findings[0].severity"),
    (example("finding", title="长" * 121), "title"),
    (example("finding", location={"line": 1.5}), "location.line"),
    (example("finding", evidence=[{"kind": "file"}]), "evidence[0].ref"),
    (example("finding", colour="red"), "colour"),
    (example("finding", "producedBy"), "producedBy"),
    (example("research", sources=[]), "sources"),
    (example("research", sources=[example("research")["sources"][0] | {"url": "memory"}]), "sources[0].url"),
    (example("fact", id="fact-1"), "id"),
    (example("fact", created="2026-02-30"), "created"),
    (example("fact", expires="soon"), "expires"),
    (example("adr", options=example("adr")["options"][:1]), "options"),
    (example("adr", number=True), "number"),
    (example("plan", waves=[{"id": "a", "gate": {}, "tasks": []}]), "waves[0].tasks"),
    (example("requirement", acceptanceCriteria="they work"), "acceptanceCriteria"),
    (example("risk", probability=1.5), "probability"),
    (example("risk", impactEur=-1), "impactEur"),
    (example("estimate", assumptions=[]), "assumptions"),
    (example("compliance-check", disclaimer="None."), "disclaimer"),
    (example("handoff", artifacts=[]), "artifacts"),
    (example("tracker-item", createdAt="2026-03-02"), "createdAt"),
    (example("risk", schema="risk.v2"), "schema"),
    (example("risk", schema=["risk.v1"]), "schema"),
    ([example("risk"), example("risk", status="gone")], "[1].status"),
    ([], "(document)"),
    ("a risk", "(document)"),
]
