// What a catalog says. The signing script runs this file too, so it imports nothing of Tau's.
import * as z from "zod/mini";

export const MAX_BYTES = 500_000;
export const TOO_LARGE = "It is larger than 500 kB.";
export const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

const text = (shape: RegExp, expected: string) => z.string(expected).check(z.regex(shape, expected));
const modelId = text(/^[!-~]{1,200}$/, "must be a model's id, with no spaces");
const COUNT = "must be a whole number above 0, without quotes";
const count = z.int(COUNT).check(z.positive(COUNT));
const DOLLARS = "must be dollars per million tokens, as a number without quotes";
const dollars = z.number(DOLLARS).check(z.nonnegative(DOLLARS));
const listOf = <const Names extends readonly string[]>(names: Names) =>
  z.array(z.enum(names, `must be one of ${names.join(", ")}`), "must be a list");

/** No field says where a request goes or what it carries, so a catalog cannot redirect a credential. */
function catalogWith(object: typeof z.object) {
  const price = { input: dollars, output: dollars, cacheRead: z.optional(dollars), cacheWrite: z.optional(dollars) };
  const entry = {
    provider: text(/^[a-z\d]([a-z\d._-]{0,78}[a-z\d])?$/, "must be a provider's id in Pi, such as openai"),
    id: modelId,
    name: text(
      /^[^\p{Cc}\p{Bidi_Control}\uFFFD]{1,100}$/u,
      "must be one line of UTF-8 text, of at most 100 characters",
    ),
    like: modelId,
    price: object(price, "must be an object with input and output"),
    contextWindow: z.optional(count),
    maxTokens: z.optional(count),
    input: z.optional(
      listOf(["text", "image"]).check(z.refine((kinds) => kinds.includes("text"), "must include text")),
    ),
    thinkingLevels: z.optional(listOf(THINKING_LEVELS)),
    releaseDate: z.optional(z.iso.date("must be a date like 2026-03-31")),
  };
  const models = z.array(object(entry, "must be an object"), "must be a list");
  return object({ revision: count, models }, "must be an object with revision and models");
}

/** A host ignores fields that it does not know. The script refuses them, as likely typos. */
export const catalog = catalogWith(z.object);
export const strictCatalog = catalogWith(z.strictObject as unknown as typeof z.object);
export type SignedCatalog = z.infer<typeof catalog>;
export type Entry = SignedCatalog["models"][number];

export interface Fault {
  readonly path: readonly PropertyKey[];
  readonly message: string;
}

export function keyOf({ provider, id }: Entry): string {
  return `${provider}/${id}`;
}

export function checkCatalog(value: unknown, schema = catalog): { catalog?: SignedCatalog; faults: Fault[] } {
  const { data, error } = schema.safeParse(value);
  if (error)
    return {
      faults: error.issues.flatMap((issue) =>
        issue.code === "unrecognized_keys"
          ? issue.keys.map((key) => ({ path: [...issue.path, key], message: "is not a known catalog field" }))
          : issue,
      ),
    };
  const seen = new Set<string>();
  const faults = data.models.flatMap((entry, at) => {
    const isRepeat = seen.has(keyOf(entry));
    seen.add(keyOf(entry));
    return isRepeat ? { path: ["models", at, "id"], message: `lists ${keyOf(entry)} a second time` } : [];
  });
  return { catalog: faults.length > 0 ? undefined : data, faults };
}

export function describeFault({ path, message }: Fault): string {
  return `${z.core.toDotPath(path) || "the catalog"} ${message}`;
}
