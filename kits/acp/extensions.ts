// The requests that Cursor and Grok add to the protocol. Each agent waits until its request is answered.
import * as z from "zod/mini";
import { askToPick } from "../questionnaires/api.ts";
import type { AgentHost } from "./host-api.ts";
import { askAboutPlan, todoOf } from "./plans.ts";

/** Returns the answer, or `undefined` at once if the parameters are not the expected ones. */
type Extension = (host: AgentHost, params: unknown) => Promise<object> | undefined;

function extension<Params>(
  schema: z.ZodMiniType<Params>,
  answer: (host: AgentHost, params: Params) => Promise<object>,
): Extension {
  return (host, params) => {
    const parsed = schema.safeParse(params);
    return parsed.success ? answer(host, parsed.data) : undefined;
  };
}

/** A card shows each label on one line, and answers with that. */
function optionNamed<Option extends { label: string }>(options: Option[], answer: string): Option | undefined {
  return options.find(({ label }) => label.replaceAll(/\s+/g, " ").trim() === answer);
}

const text = z.nullish(z.string());
const flag = z.nullish(z.boolean());
const cursorTodos = z.array(z.object({ id: z.string(), content: z.string(), status: z.optional(z.string()) }));

const cursorQuestions = extension(
  z.object({
    title: text,
    questions: z.array(
      z.object({
        id: z.string(),
        prompt: z.string(),
        options: z.array(z.object({ id: z.string(), label: z.string() })),
        allowMultiple: flag,
      }),
    ),
  }),
  async (host, { title, questions }) => {
    const answers: { questionId: string; selectedOptionIds: string[] }[] = [];
    const inWords: string[] = [];
    let isTyped = false;
    for (const { id, prompt, options, allowMultiple } of questions) {
      const question = { title: prompt, message: title ?? undefined, options, multiple: allowMultiple === true };
      const given = await askToPick(host.ask, question);
      if (!given)
        return { outcome: { outcome: "skipped", reason: [...inWords, "The user did not answer."].join("\n") } };
      const selectedOptionIds = given.flatMap((line) => optionNamed(options, line)?.id ?? []);
      isTyped ||= selectedOptionIds.length < given.filter(Boolean).length;
      answers.push({ questionId: id, selectedOptionIds });
      inWords.push(`${prompt} The user answered: ${given.join("; ")}`);
    }
    // An answer can only name options. Typed text reaches the model as the reason for skipping.
    return { outcome: isTyped ? { outcome: "skipped", reason: inWords.join("\n") } : { outcome: "answered", answers } };
  },
);

const cursorPlan = extension(
  z.object({ overview: text, plan: z.string(), todos: z.nullish(cursorTodos) }),
  async (host, { overview, plan, todos }) => {
    if (!(await askAboutPlan(host, plan || (overview ?? ""))))
      return { outcome: { outcome: "rejected", reason: "The user did not accept the plan." } };
    if (todos?.length) host.report({ type: "todos", todos: todos.map(todoOf) });
    return { outcome: { outcome: "accepted" } };
  },
);

const cursorTodoUpdate = extension(z.object({ todos: cursorTodos, merge: flag }), async (host, { todos, merge }) => {
  if (!merge) host.report({ type: "todos", todos: todos.map(todoOf) });
  else
    for (const entry of todos)
      host.report({ type: "todo", ...todoOf(entry), id: entry.id, text: entry.content || undefined });
  return { outcome: { outcome: "accepted", todos } };
});

const grokQuestions = extension(
  z.object({
    questions: z.array(
      z.object({
        question: z.string(),
        options: z.array(z.object({ label: z.string(), description: z.optional(z.string()) })),
        multiSelect: flag,
      }),
    ),
  }),
  async (host, { questions }) => {
    const answers = new Map<string, string[]>();
    const annotations = new Map<string, { notes: string }>();
    for (const { question, options, multiSelect } of questions) {
      const given = await askToPick(host.ask, { title: question, options, multiple: multiSelect === true });
      if (!given) return { outcome: "cancelled" };
      const picked = given.flatMap((line) => optionNamed(options, line)?.label ?? []);
      const notes = given.filter((line) => !optionNamed(options, line)).join("\n");
      // Grok takes typed text as a note on the answer "Other".
      if (notes) annotations.set(question, { notes });
      if (notes || picked.length > 0) answers.set(question, picked.length > 0 ? picked : ["Other"]);
    }
    return { outcome: "accepted", answers: Object.fromEntries(answers), annotations: Object.fromEntries(annotations) };
  },
);

const grokPlan = extension(z.object({ planContent: text }), async (host, { planContent }) => ({
  outcome: (await askAboutPlan(host, planContent ?? "")) ? "approved" : "cancelled",
}));

/** By method, without the underscore that the protocol asks extensions to start with. */
export const EXTENSIONS: ReadonlyMap<string, Extension> = new Map([
  ["cursor/ask_question", cursorQuestions],
  ["cursor/create_plan", cursorPlan],
  ["cursor/update_todos", cursorTodoUpdate],
  ["x.ai/ask_user_question", grokQuestions],
  ["x.ai/exit_plan_mode", grokPlan],
]);
