import { expect, test } from "vitest";
import { answerFor } from "../../../actors/cli/answers.ts";

const approval = { id: "q", title: "Run it?", kind: "confirm", rule: "git status", takesReason: true };
const choice = { id: "q", title: "Which?", kind: "select", options: ["Red", "1", "Blue, dark"] };

test.each([
  [approval, "allow", undefined, true],
  [approval, "Yes", "project", { allowFor: "project" }],
  [approval, "deny", undefined, false],
  [approval, "deny: use make", undefined, { denyWith: "use make" }],
  [choice, "red", undefined, "Red"],
  [choice, "1", undefined, "1"],
  [choice, "3", undefined, "Blue, dark"],
  [choice, "deny", undefined, null],
  [{ ...choice, multiple: true }, "3, red", undefined, "Red\nBlue, dark"],
  [{ ...choice, freeText: true }, "green", undefined, "green"],
  [{ id: "q", title: "Name?", kind: "input" }, "deny", undefined, "deny"],
])("`tau answer` reads the text as the question needs it (%#)", (question, text, scope, answer) => {
  expect(answerFor(question, text, scope)).toEqual(answer);
});

test.each([
  [approval, "allow me to think", undefined],
  [approval, "allowed", undefined],
  [approval, "deny", "thread"],
  [{ ...approval, rule: undefined }, "allow", "thread"],
  [{ ...approval, takesReason: false }, "deny not now", undefined],
  [choice, "allow", undefined],
  [choice, "4", undefined],
])("`tau answer` refuses a text that could be misread (%#)", (question, text, scope) => {
  expect(() => answerFor(question, text, scope)).toThrow(expect.objectContaining({ code: "invalid" }));
});
