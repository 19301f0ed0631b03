import { defineTool, type HostPart } from "tau/kit/host";
import * as z from "zod/mini";
import type { Call } from "../common/host-api.ts";
import { askToPick } from "./api.ts";

const text = z.string().check(z.minLength(1), z.maxLength(2000));
const question = z.object({
  question: text,
  options: z.optional(z.array(z.object({ label: text, description: z.optional(z.string()) })).check(z.maxLength(12))),
  multiple: z.optional(z.boolean().check(z.describe("Several options may be picked"))),
});

/** `undefined` if the user dismisses it. */
async function put(
  { question: title, options = [], multiple }: z.infer<typeof question>,
  message: string | undefined,
  ask: Call["ask"],
): Promise<string | undefined> {
  const lines = await askToPick(ask, { title, message, options, multiple });
  return (
    lines &&
    (lines
      .join("\n")
      .trim()
      .replaceAll("\n", multiple ? "; " : "\n") ||
      "(none)")
  );
}

export default (() => [
  defineTool({
    // Gemini CLI hides any tool named ask_user.
    name: "ask_questions",
    description:
      "Asks the user up to eight questions and returns the answers. Use it for decisions that only they can make. They can always type an answer of their own.",
    parameters: z.object({ questions: z.array(question).check(z.minLength(1), z.maxLength(8)) }),
    readOnly: true,
    async run({ input: { questions }, ask }) {
      const answers: string[] = [];
      for (const [at, asked] of questions.entries()) {
        const answer = await put(asked, questions.length > 1 ? `${at + 1} of ${questions.length}` : undefined, ask);
        answers.push(`${asked.question}\n${answer ?? "The user dismissed this question, and any after it."}`);
        if (answer === undefined) break;
      }
      return answers.join("\n\n");
    },
  }),
]) satisfies HostPart;
