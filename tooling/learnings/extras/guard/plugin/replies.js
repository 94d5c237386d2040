// Which rules a turn's last reply breaks. The twin of replies.py.
import { commandsOf, writesOf } from "./calls.js";
import { begins, holds, rules, tokensIn } from "./common.js";

export function longReply(reply, budget) {
  const tokens = tokensIn(reply);
  return tokens > rules.OVERRUN * budget ? [["long-reply", `${tokens} tokens, against a budget of ${budget}`]] : [];
}

// All that is kept of a call that succeeded.
export function stepOf(call, output) {
  const lines = holds(rules.FAILED_OUTPUT, output) ? [] : commandsOf(call).map(({ line }) => line).filter(Boolean);
  const tool = call.tool.toLowerCase();
  const writes = writesOf(call).length > 0;
  const looks = (writes ? lines.slice(1).slice(-1) : lines).some((line) => !begins(rules.NO_LOOK, line));
  const delegates = rules.DELEGATING_TOOLS.includes(tool);
  const shows = rules.CLAIMS.filter((claim) => delegates || lines.some((line) => begins(claim.shown_by, line)));
  return { shows, writes, looks: looks || holds(rules.LOOKING_TOOLS, tool) };
}

export function uncheckedClaims(reply, steps) {
  const prose = reply.replace(new RegExp(rules.QUOTATIONS, "g"), " ").replaceAll("*", "");
  const plain = (prose.match(new RegExp(rules.SENTENCES, "g")) ?? []).filter((each) => !holds(rules.HEDGES, each, "i"));
  const hasLooked = steps.findLast((step) => step.looks || step.writes)?.looks;
  return rules.CLAIMS.flatMap((claim) => {
    const said = plain.join("\n").match(new RegExp(claim.says, "i"));
    const isShown = (claim.or_a_look && hasLooked) || steps.some((step) => step.shows.includes(claim));
    return said && !isShown ? [["unchecked-claim", said[0]]] : [];
  });
}
