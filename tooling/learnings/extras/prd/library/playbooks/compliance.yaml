# learnings prd run compliance --set subject="our mailing list" --set rules="policies/privacy.md" --produces report.md
id: compliance
description: Turn a set of rules into controls, assess each on evidence, and report the gaps.
goal: "Show where {{subject}} meets {{rules}}, and where it does not."

waves:
  - id: controls
    description: Write one requirement of the kind `regulatory` for each duty that applies. Cite its clause.
    sequential:
      - {agent: planner, contract: requirement.v1}
    gate:
      requirements_have_acceptance_criteria: true

  - id: assess
    description: Assess every requirement, and change nothing that you assess.
    inputs_from: controls
    sequential:
      - {agent: compliance-assessor, contract: compliance-check.v1}
    gate:
      every_compliant_control_has_evidence: true

  - id: report
    description: Report the gaps first, then what is undetermined, then what holds. List the report as an artifact.
    inputs_from: assess
    sequential:
      - {agent: reporter, contract: handoff.v1}
    gate:
      all_artifacts_valid: true
      a_person_has_read_the_report: true  # no check has this name, so the run pauses for you

notes:
  - This is an aid to a person's judgement, and not legal advice. The report must say so.
escalate_to_user:
  - you cannot get the text of the rules
