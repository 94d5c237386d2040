# learnings prd run delivery --set goal="A welcome guide for new members" --produces guide/
id: delivery
description: Agree on what is wanted, make it, and have it reviewed.
goal: "{{goal}}"

waves:
  - id: define
    description: Settle what done means and what could go wrong. Make nothing yet.
    sequential:
      - {agent: planner, contract: requirement.v1, description: Write the few requirements that matter.}
      - {agent: risk-assessor, contract: risk.v1, description: Name the risks of these requirements.}
    gate:
      requirements_have_acceptance_criteria: true
      every_risk_has_a_mitigation: true
      requirements_are_what_you_want: true  # no check has this name, so the run pauses for you

  - id: make
    description: Produce the work in the paths that you may change, and list its files as artifacts.
    inputs_from: define
    sequential:
      - {agent: maker, contract: handoff.v1}
    gate:
      all_artifacts_valid: true

  - id: review
    description: Open the artifacts, and try each acceptance criterion on them. Change nothing.
    inputs_from: [define, make]
    sequential:
      - {agent: reviewer, contract: review.v1}
    gate:
      no_critical_or_high_findings_open: true
    on_gate_failure: escalate  # asking the reviewer again would only invite a milder review

escalate_to_user:
  - the work needs money spent, a message sent, or anything else that cannot be undone
  - two requirements contradict each other
