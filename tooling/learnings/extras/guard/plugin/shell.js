// Split shell text into the commands that it would run. The twin of shell.py.
import { begins, rules } from "./common.js";

const DEEPEST_SCRIPT = 4;

export function* commandsIn(script, outer = [], outerChain = []) {
  for (const [number, pipeline] of new Reader(script).read().entries()) {
    let input = "";
    let after = [];
    const { isAwaited } = pipeline.at(-1);
    for (const stage of pipeline) {
      const words = unwrapped(stage.words);
      const line = lineOf(words);
      const printed = words.slice(/^-[neE]+$/.test(words[1]) ? 2 : 1);
      input += stage.input + (begins(rules.PRINTS, line) ? `${printed.join(" ")}\n` : "");
      const scope = [...outer, ...stage.scope];
      const chain = [...outerChain, stage.chain];
      yield { words, line, input, outputs: stage.outputs, after, scope, written: stage.words, chain, isAwaited };
      after = [...after, line];
      if (outerChain.length >= DEEPEST_SCRIPT) continue;
      const length = prefixLength(rules.SCRIPT_RUNNERS, line);
      if (length) yield* commandsIn(words.slice(length).join(" "), [...scope, -1 - number], chain);
      else if (begins(rules.READS_SCRIPT, line)) yield* commandsIn(input, [...scope, -1 - number], chain);
    }
  }
}

const lineOf = (words) => words.map((word) => word.replace(/\s+/g, "␣") || "␣").join(" ");
const prefixLength = (patterns, line) => line.match(`^(?:${patterns.join("|")})(?= )`)?.[0].split(" ").length ?? 0;
const newStage = () => ({ words: [], outputs: [], input: "", scope: [], chain: 0, isAwaited: true });

function unwrapped(words) {
  while (words.length) {
    words = [words[0].includes("=") ? words[0] : words[0].split("/").at(-1), ...words.slice(1)];
    const length = prefixLength(rules.WRAPPERS, lineOf(words));
    if (!length) break;
    words = words.slice(length);
  }
  return words;
}

class Reader {
  at = 0;
  pipelines = [];
  scope = []; // where each open bracket is
  chain = 0; // the same for commands that && joins

  constructor(text) {
    this.text = text;
  }

  take(sticky) {
    sticky.lastIndex = this.at;
    const found = this.text.match(sticky)?.[0] ?? "";
    this.at += found.length;
    return found;
  }

  // To the end, or to the bracket that closes a substitution.
  read(isNested = false) {
    let pipeline = [newStage()];
    let brackets = 0;
    let sign;
    const waiting = [];
    while (this.at < this.text.length) {
      const stage = pipeline.at(-1);
      stage.scope = this.scope;
      stage.chain = this.chain;
      if (this.take(/(?:[ \t\r]|\\\r?\n)+|#[^\n]*/y)) continue;
      if (this.take(/\|(?!\|)&?/y)) {
        pipeline.push(newStage());
      } else if ((sign = this.take(/\d*(?:<<<|<<-?|&?>>|&>|>[|&]|<&|[<>](?!\())/y))) {
        waiting.push(...this.redirection(stage, sign));
      } else if ((sign = this.take(/\|\||&&|[;&\n()]/y))) {
        while (sign === "\n" && waiting.length) this.hereDocument(...waiting.shift());
        brackets += (sign === "(") - (sign === ")");
        this.scope = sign === "(" ? [...this.scope, this.at] : sign === ")" ? this.scope.slice(0, -1) : this.scope;
        stage.isAwaited = sign !== "&";
        if (isNested && brackets < 0) break;
        if (stage.words.length || stage.outputs.length) {
          this.pipelines.push(pipeline);
          pipeline = [newStage()];
          if (!["&&", ")"].includes(sign) && !isNested) this.chain += 1;
        }
      } else {
        stage.words.push(this.word());
      }
    }
    this.pipelines.push(pipeline);
    return this.pipelines;
  }

  redirection(stage, sign) {
    this.take(/[ \t]*/y);
    const start = this.at;
    const word = this.word();
    if (sign.endsWith("<<<")) stage.input += `${word}\n`;
    else if (sign.includes("<<")) return [[stage, word, this.text.slice(start, this.at) === word]];
    else if (sign.includes(">") && !(sign.endsWith("&") && /^\d*-?$/.test(word))) stage.outputs.push(word);
    return [];
  }

  hereDocument(stage, ending, expands) {
    let text = "";
    for (let line; (line = this.take(/[^\n]*\n?/y)) && line.trim() !== ending; ) text += line;
    stage.input += text;
    const body = new Reader(expands ? text : "");
    while (body.at < body.text.length) if (!body.substitution()) body.take(/[^$`\\]+|\\?[\s\S]/y);
    this.pipelines.push(...body.pipelines);
  }

  word() {
    let word = "";
    let inQuotes = false;
    for (let part; ; ) {
      const plain = inQuotes ? /[^"$`\\]+|\$/y : /[^ \t\r\n"'$`\\;&|()<>]+|\$/y;
      if (this.take(/"/y)) {
        inQuotes = !inQuotes;
      } else if ((part = this.take(/\\[\s\S]?/y))) {
        if (part !== "\\\n") word += inQuotes && !'"$`\\'.includes(part.slice(1)) ? part : part.slice(1);
      } else if (!inQuotes && (part = this.take(/'[^']*'?|\$'(?:[^'\\]|\\[\s\S])*'?/y))) {
        word += part.replace(/^\$?'/, "").replace(/'$/, "");
      } else if ((part = this.substitution(inQuotes) || this.take(plain))) {
        word += part;
      } else {
        return word;
      }
    }
  }

  substitution(inQuotes = true) {
    const start = this.at;
    let part;
    if (this.take(inQuotes ? /\$\(/y : /[$<>]\(/y)) {
      this.scope = [...this.scope, this.at];
      this.read(true);
    } else if ((part = this.take(/`[^`]*`?/y))) {
      this.pipelines.push(...new Reader(part.replaceAll("`", "")).read());
    }
    return this.text.slice(start, this.at);
  }
}
