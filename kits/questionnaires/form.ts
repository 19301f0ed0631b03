// An MCP server's request for input (an elicitation), as one card for each field.
import * as z from "zod/mini";
import type { Call } from "../common/host-api.ts";

const text = z.optional(z.string());
const titled = z.optional(z.array(z.object({ const: z.string(), title: text })));
const choices = { enum: z.optional(z.array(z.string())), oneOf: titled, anyOf: titled };
const field = z.object({
  type: text,
  title: text,
  description: text,
  minimum: z.optional(z.number()),
  maximum: z.optional(z.number()),
  enumNames: z.optional(z.array(z.string())),
  items: z.optional(z.object(choices)),
  ...choices,
});
type Field = z.infer<typeof field>;
const form = z.object({
  properties: z.optional(z.record(z.string(), field)),
  required: z.nullish(z.array(z.string())),
});

type Value = string | number | boolean | string[];

export interface Elicitation {
  readonly serverName: string;
  readonly message?: string;
  /** The page to visit, in place of a form. */
  readonly url?: string;
  readonly requestedSchema?: unknown;
}

export type ElicitationAnswer = { action: "accept"; content: Record<string, Value> } | { action: "decline" | "cancel" };

/** The values that a field offers, by their labels. */
function optionsOf(asked: Field): Map<string, Value> {
  if (asked.type === "boolean") return new Map(Object.entries({ Yes: true, No: false }));
  const { enum: values, oneOf, anyOf } = asked.items ?? asked;
  const named = values?.map((value, at) => ({ const: value, title: asked.enumNames?.[at] })) ?? oneOf ?? anyOf ?? [];
  return new Map(named.map((option) => [option.title ?? option.const, option.const]));
}

function problemWith(given: number, { type, minimum = -Infinity, maximum = Infinity }: Field): string | undefined {
  if (!Number.isFinite(given)) return "Type a number.";
  if (type === "integer" && !Number.isInteger(given)) return "Type a whole number.";
  if (given < minimum) return `The lowest value is ${minimum}.`;
  return given > maximum ? `The highest value is ${maximum}.` : undefined;
}

/** Gives `undefined` if the card is dismissed. */
async function askField(ask: Call["ask"], title: string, message: string, asked: Field): Promise<Value | undefined> {
  const options = optionsOf(asked);
  if (options.size > 0) {
    const multiple = asked.type === "array";
    const answer = await ask({ kind: "select", title, message, options: [...options.keys()], multiple });
    if (typeof answer !== "string") return undefined;
    if (!multiple) return options.get(answer);
    return answer.split("\n").flatMap((label) => options.get(label)?.toString() ?? []);
  }
  for (let problem: string | undefined; ;) {
    const answer = await ask({ kind: "input", title, message: problem ? `${message}\n${problem}` : message });
    if (typeof answer !== "string" || answer.trim() === "") return undefined;
    if (asked.type !== "number" && asked.type !== "integer") return answer;
    problem = problemWith(Number(answer), asked);
    if (!problem) return Number(answer);
  }
}

/** Dismissing an optional field leaves it out, and dismissing a required one cancels the form. */
export async function askToFillIn(ask: Call["ask"], request: Elicitation): Promise<ElicitationAnswer> {
  const { serverName, message = "", url } = request;
  const { properties = {}, required } = form.parse(request.requestedSchema ?? {});
  const fields = Object.entries(properties);
  if (fields.length === 0) {
    const title = url
      ? `Have you opened this page for ${serverName}?`
      : `The MCP server ${serverName} asks you to confirm`;
    const answer = await ask({
      kind: "confirm",
      title,
      message,
      detail: url ? { kind: "code", text: url } : undefined,
    });
    return answer === true ? { action: "accept", content: {} } : { action: answer === false ? "decline" : "cancel" };
  }
  const content: [string, Value][] = [];
  for (const [name, asked] of fields) {
    const isRequired = required?.includes(name) ?? false;
    const title = `${asked.title ?? name}${isRequired ? "" : " (optional)"}`;
    const about = [`The MCP server ${serverName} asks: ${message}`, asked.description].filter(Boolean).join("\n");
    const value = await askField(ask, title, about, asked);
    if (value !== undefined) content.push([name, value]);
    else if (isRequired) return { action: "cancel" };
  }
  return content.length > 0 ? { action: "accept", content: Object.fromEntries(content) } : { action: "cancel" };
}
