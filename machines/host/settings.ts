import * as z from "zod/mini";

const count = (least: number) => z.int().check(z.minimum(least), z.maximum(10_000));

const price = z.number().check(z.minimum(0));
const prices = z.object({ input: price, output: price, cacheRead: z.optional(price), cacheWrite: z.optional(price) });

/** Every key of config.json that Tau reads. Only `project` ones count in a project's file. */
export const SETTINGS = {
  "threads.continueAfterRestart": { schema: z.boolean(), expected: "true or false", project: true },
  "threads.idleMinutes": {
    schema: z.number().check(z.minimum(0), z.maximum(10_000)),
    expected: "a number from 0 to 10000",
    project: true,
  },
  "threads.maxIdleRuntimes": { schema: count(0), expected: "a whole number from 0 to 10000", project: false },
  "threads.maxRunning": { schema: count(1), expected: "a whole number from 1 to 10000", project: false },
  modelPrices: {
    schema: z.record(z.string(), prices),
    expected: 'like { "provider/id": { "input": 3, "output": 15 } }, in dollars per million tokens',
    project: true,
  },
} as const;

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { [Key in SettingKey]: z.infer<(typeof SETTINGS)[Key]["schema"]> };

/** A runtime takes about 150 MB; the rest is room for the builds and tests that it starts. */
const BYTES_PER_TURN = 768 * 1024 * 1024;

export function defaultSettings(memoryBytes: number): Settings {
  return {
    modelPrices: {},
    "threads.continueAfterRestart": false,
    "threads.idleMinutes": 10,
    "threads.maxIdleRuntimes": 3,
    "threads.maxRunning": Math.max(2, Math.floor(memoryBytes / BYTES_PER_TURN)),
  };
}

function valueAt(document: unknown, path: readonly string[]): unknown {
  return path.reduce(
    (value, step) => (typeof value === "object" && value !== null ? Reflect.get(value, step) : undefined),
    document,
  );
}

/** Picks Tau's settings out of a parsed file. A wrong value is reported and costs only itself. */
export function readLevel(
  document: unknown,
  level: "host" | "project",
): { values: Partial<Settings>; problems: string[] } {
  const values: Record<string, unknown> = {};
  const problems: string[] = [];
  for (const [key, { schema, expected, project }] of Object.entries(SETTINGS)) {
    const value = valueAt(document, key.split(".")) ?? valueAt(document, [key]);
    if (value === undefined) continue;
    if (level === "project" && !project) problems.push(`${key} applies to the whole host, so a project cannot set it`);
    else if (schema.safeParse(value).success) values[key] = value;
    else problems.push(`${key} must be ${expected}`);
  }
  return { values, problems };
}
