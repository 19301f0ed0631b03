// Turns what was typed, as an argument or at a prompt, into the answer to a question.
import { type Answer, MAX_REASON_LENGTH, type Question } from "../../machines/protocol/question.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";

export type RuleScope = "thread" | "project";

function confirmation({ rule, takesReason }: Question, text: string, scope?: RuleScope): Answer {
  const [, word = "", reason] = /^(\w+)(?:[\s,:]+(\S.*))?$/s.exec(text.trim()) ?? [];
  if (/^(allow|yes)$/i.test(word) && !reason) {
    if (scope && rule === undefined)
      throw new Refusal("invalid", "This approval cannot be remembered. Leave out --for.");
    return scope ? { allowFor: scope } : true;
  }
  if (!/^(deny|no)$/i.test(word)) throw new Refusal("invalid", "The thread asks for approval. Answer allow or deny.");
  if (reason && !takesReason) throw new Refusal("invalid", "This agent takes no reason with a denial.");
  if (reason && reason.length > MAX_REASON_LENGTH)
    throw new Refusal("invalid", "A reason can be up to 4,000 characters long.");
  return reason ? { denyWith: reason } : false;
}

/** An option is named by its text, or else by its number. */
function selection({ options = [], multiple, freeText }: Question, text: string): Answer {
  const find = (given: string): string | undefined =>
    options.find((option) => option === given) ??
    options.find((option) => option.toLowerCase() === given.toLowerCase()) ??
    (/^\d+$/.test(given) ? options[Number(given) - 1] : undefined);
  const whole = find(text.trim());
  const picked = whole !== undefined || !multiple ? [whole] : text.split(",").map((given) => find(given.trim()));
  if (!picked.includes(undefined)) return options.filter((option) => picked.includes(option)).join("\n");
  if (text === "deny") return null;
  if (freeText) return text;
  const listed = options.map((option, index) => `${index + 1}. ${option}`).join("; ");
  throw new Refusal("invalid", `Answer with one of the options or its number, or with deny: ${listed}`);
}

export function answerFor(question: Question, text: string, scope?: RuleScope): Answer {
  if (scope && (question.kind !== "confirm" || !/^(allow|yes)$/i.test(text)))
    throw new Refusal("invalid", "--for goes with allowing an approval.");
  if (question.kind === "confirm") return confirmation(question, text, scope);
  return question.kind === "select" ? selection(question, text) : text;
}
