import * as z from "zod/mini";
import { keymapEntry } from "../keys/keymap.ts";
import { runtimeEntry } from "../kit/agent-program.ts";
import { AccessLevel } from "../protocol/prompt.ts";
import type { Level, Reach } from "../protocol/settings.ts";

interface Definition<Schema extends z.ZodMiniType = z.ZodMiniType> {
  /** The schema of the value or, with `record`, of each entry. */
  readonly schema: Schema;
  readonly expected: string;
  readonly reach: Reach;
  readonly about: string;
  readonly fallback?: unknown;
  readonly record?: true;
}

const flag = { schema: z.boolean(), expected: "true or false" };
const text = { schema: z.string(), expected: "text, in quotes" };
const names = { schema: z.array(z.string()), expected: 'a list like ["one", "two"]' };
const count = (least: number, most = 10_000) => ({
  schema: z.int().check(z.minimum(least), z.maximum(most)),
  expected: `a whole number from ${least} to ${most}`,
});
const oneOf = <const Options extends readonly [string, ...string[]]>(...options: Options) => ({
  schema: z.enum(options),
  expected: `one of ${options.join(", ")}`,
});
const anyAccess = { schema: AccessLevel, expected: `one of ${AccessLevel.options.join(", ")}` };
const price = z.number().check(z.minimum(0));

/** The keys of config.json. A cloned project brings its own file, so keys that start or permit anything need trust. */
const TAU_SETTINGS = {
  "threads.continueAfterRestart": {
    ...flag,
    reach: "trusted",
    fallback: false,
    about: "Continue a turn that was interrupted when Tau stopped.",
  },
  "threads.idleMinutes": {
    schema: z.number().check(z.minimum(0), z.maximum(10_000)),
    expected: "a number from 0 to 10000",
    reach: "project",
    fallback: 10,
    about: "Stop an idle agent's process after this many minutes.",
  },
  "threads.maxIdleRuntimes": {
    ...count(0),
    reach: "host",
    fallback: 3,
    about: "The maximum number of idle agent processes.",
  },
  "threads.maxRunning": {
    ...count(1),
    reach: "host",
    about: "The maximum number of turns that run at once. Others wait.",
  },
  "threads.keepAwake": {
    ...flag,
    reach: "host",
    fallback: false,
    about: "Keep this machine from sleeping while a turn runs.",
  },
  "threads.defaultRuntime": {
    ...text,
    reach: "host",
    about: "The agent for new threads. It overrides TAU_RUNTIME_ADAPTER. The default is pi.",
  },
  "access.default": {
    ...anyAccess,
    reach: "project",
    fallback: "default",
    about: "The access level of a new thread. A project's file can only make it stricter.",
  },
  "access.projects": {
    ...anyAccess,
    record: true,
    reach: "host",
    about: "By a project's full path: the access level of its new threads. It overrides access.default.",
  },
  "access.secrets": {
    ...names,
    reach: "project",
    fallback: [],
    about: "Globs of additional files that agents need approval to read. A project's list adds to the global one.",
  },
  "host.keepRunning": {
    ...flag,
    reach: "host",
    fallback: false,
    about: "Leave the host running when the desktop app quits.",
  },
  "confirm.quit": {
    ...flag,
    reach: "host",
    fallback: true,
    about: "The desktop app's quit shortcut must be held or pressed twice.",
  },
  "confirm.quitWhileRunning": {
    ...flag,
    reach: "host",
    fallback: true,
    about: "The desktop app asks before a quit interrupts a turn.",
  },
  runtimes: {
    schema: runtimeEntry,
    record: true,
    expected:
      'like { "like": "codex", "label": "Work", "command": "/path", "args": ["a"], "env": { "NAME": "value" } }',
    reach: "host",
    about: "Each agent's command, arguments and variables. An entry with `like` adds another agent of that kind.",
  },
  "extensions.watch": { ...flag, reach: "host", fallback: true, about: "Read config files again when they change." },
  "extensions.disabled": { ...names, reach: "host", fallback: [], about: "The ids of the kits that are switched off." },
  "extensions.enabled": {
    ...names,
    reach: "host",
    fallback: [],
    about: "The ids of the kits that are off by default and switched on.",
  },
  kitSettings: {
    schema: z.unknown(),
    record: true,
    expected: "any JSON",
    reach: "trusted",
    about: "The settings of kits, each named <kit id>/<name>.",
  },
  keybindings: {
    schema: keymapEntry,
    record: true,
    expected: 'a list of chords like ["mod+j", { "key": "alt+j", "when": "composerFocus" }]',
    reach: "host",
    about: "Keyboard shortcuts by command id. They replace the command's defaults, and an empty list removes them.",
  },
  favouriteModels: {
    ...names,
    reach: "host",
    fallback: [],
    about: "Pinned models: provider/id for Pi, runtime:provider/id otherwise.",
  },
  modelPreferences: {
    schema: z.object({ hidden: z.optional(names.schema), order: z.optional(names.schema) }),
    record: true,
    expected: 'like { "hidden": ["provider/id"], "order": ["provider/id"] }',
    reach: "project",
    about: "By runtime: the models that the picker hides, and those that it lists first.",
  },
  modelPrices: {
    schema: z.object({ input: price, output: price, cacheRead: z.optional(price), cacheWrite: z.optional(price) }),
    record: true,
    expected: 'like { "input": 3, "output": 15 }, in dollars per million tokens',
    reach: "project",
    about: "By provider/id: dollars per million tokens, in place of the catalog's prices.",
  },
} as const satisfies Record<string, Definition>;

const inPi = <Shape extends { schema: z.ZodMiniType; expected: string }>(shape: Shape, fallback?: unknown) =>
  ({ ...shape, fallback, reach: "trusted", about: "" }) as const;
const TOKENS = count(0, Number.MAX_SAFE_INTEGER);

/** The keys of Pi's settings.json that the page edits, with Pi's defaults. */
const PI_SETTINGS = {
  "pi.defaultModel": inPi({ schema: z.string().check(z.regex(/\//)), expected: "like provider/id" }),
  "pi.defaultThinkingLevel": inPi(oneOf("off", "minimal", "low", "medium", "high", "xhigh", "max"), "medium"),
  "pi.steeringMode": inPi(oneOf("one-at-a-time", "all"), "one-at-a-time"),
  "pi.compaction.enabled": inPi(flag, true),
  "pi.compaction.reserveTokens": inPi(TOKENS, 16_384),
  "pi.compaction.keepRecentTokens": inPi(TOKENS, 20_000),
  "pi.retry.enabled": inPi(flag, true),
  "pi.retry.maxRetries": inPi(count(0), 3),
  "pi.images.blockImages": inPi(flag, false),
  "pi.transport": inPi(oneOf("auto", "sse", "websocket", "websocket-cached"), "auto"),
  "pi.shellPath": inPi(text, ""),
  "pi.shellCommandPrefix": inPi(text, ""),
  "pi.cacheWarming": { ...inPi(oneOf("off", "streaming", "idle"), "idle"), reach: "host" },
  "pi.defaultProjectTrust": { ...inPi(oneOf("ask", "always", "never"), "ask"), reach: "host" },
} as const satisfies Record<string, Definition>;

type ValuesOf<Table extends Record<string, Definition>> = {
  [Key in keyof Table]: Table[Key] extends { record: true }
    ? Record<string, z.infer<Table[Key]["schema"]>>
    : z.infer<Table[Key]["schema"]>;
};
export type Settings = ValuesOf<typeof TAU_SETTINGS>;
export type AllSettings = Settings & Partial<ValuesOf<typeof PI_SETTINGS>>;

export const DEFINITIONS: ReadonlyMap<string, Definition> = new Map(
  Object.entries<Definition>({ ...TAU_SETTINGS, ...PI_SETTINGS }),
);

/** A runtime takes about 150 MB; the rest is room for the builds and tests that it starts. */
const BYTES_PER_TURN = 768 * 1024 * 1024;

export function defaultSettings(memoryBytes: number): Record<string, unknown> {
  const fallbacks = [...DEFINITIONS].map(([key, { fallback, record }]) => [key, record ? {} : fallback] as const);
  return {
    ...Object.fromEntries(fallbacks.filter(([, value]) => value !== undefined)),
    "threads.maxRunning": Math.max(2, Math.floor(memoryBytes / BYTES_PER_TURN)),
  };
}

/** The fields of a record's entries, where those are objects. */
export function fieldsOf(key: string): string[] | undefined {
  const { schema } = DEFINITIONS.get(key) ?? {};
  return schema instanceof z.ZodMiniObject ? Object.keys(schema.shape) : undefined;
}

/** Why a level cannot hold that value, if it cannot. For a record, `value` is one entry's. */
export function faultOf(key: string, entry: string | undefined, value: unknown, level: Level): string | undefined {
  const definition = DEFINITIONS.get(key);
  if (!definition) return `there is no setting ${key}`;
  if (level === "project" && definition.reach === "host")
    return `${key} applies to all projects, so a project cannot set it`;
  if (definition.record && entry === undefined) return `${key} must be an object of named entries`;
  if (!definition.record && entry !== undefined) return `${key} has no entries`;
  const { error } = definition.schema.safeParse(value);
  if (value === undefined || !error) return undefined;
  const own = error.issues.find(({ code }) => code === "custom")?.message;
  return `${key}${entry === undefined ? "" : ` of ${entry}`}${own ? `: ${own}` : ` must be ${definition.expected}`}`;
}

/** The JSON Schema of config.json. Keys that it does not list are allowed, and kept. */
export function configSchema(): object {
  const shape: Record<string, z.ZodMiniType> = { $schema: z.optional(z.string()) };
  const groups = new Map<string, Record<string, z.ZodMiniType>>();
  const metadata = z.registry<{ description: string; default?: unknown }>();
  for (const [key, { schema, record, about, fallback }] of Object.entries<Definition>(TAU_SETTINGS)) {
    const described = z.optional(record ? z.record(z.string(), schema) : schema);
    metadata.add(described, { description: about, ...(fallback !== undefined && { default: fallback }) });
    shape[key] = described;
    const [group = "", name] = key.split(".");
    if (name) groups.set(group, { ...groups.get(group), [name]: described });
  }
  for (const [group, members] of groups) shape[group] = z.optional(z.looseObject(members));
  return { title: "Tau's config.json", ...z.toJSONSchema(z.looseObject(shape), { metadata, io: "input" }) };
}
