# learnings prd run audit --set subject="the newsletters in archive/" --produces audit-report.md
id: audit
description: Look for faults from three sides, challenge each one, and report those that stand.
goal: "Learn what is really wrong with {{subject}}."

waves:
  - id: examine
    description: Read the subject and change nothing. An empty list of findings is a fair answer.
    parallel:
      - agent: reviewer
        contract: review.v1
        writes: false
        description: "Your side is accuracy: facts, figures, dates and links."
      - agent: reviewer
        contract: review.v1
        writes: false
        description: "Your side is gaps: what a reader needs and cannot find."
      - agent: reviewer
        contract: review.v1
        writes: false
        description: "Your side is exposure: private data, promises and rights."
    gate:
      every_finding_has_a_failure_scenario: true

  - id: challenge
    description: Go back to the source. Change nothing but your hand-off.
    inputs_from: examine
    parallel_per_finding:
      agent: sceptic
      writes: false
      lenses: [evidence, consequence]
    gate:
      only_unrefuted_findings_advance: true

  - id: report
    description: Report the findings that stand, the worst first. List the report as an artifact.
    inputs_from: challenge
    sequential:
      - {agent: reporter, contract: handoff.v1}
    gate:
      all_artifacts_valid: true
