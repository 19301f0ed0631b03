// An agent's program, as a kit's manifest names it and as the user's settings vary it.
import * as z from "zod/mini";
import { programNeeds } from "../protocol/sandbox.ts";

export const runtimeId = z
  .string("must be text")
  .check(z.regex(/^[a-z][a-z\d-]{0,39}$/, "must be at most 40 lower-case letters, digits and -"));
const words = z.array(z.string("must be text"), "must be a list");
const text = z.optional(z.string("must be text"));

export const agentProgram = z.object({
  id: runtimeId,
  label: z.string("must be text"),
  /** Its place in every list, after Pi. */
  order: z.optional(z.number()),
  /** The program to find on the PATH. Without it, the entry is only a template for the user's own runtimes. */
  command: text,
  args: z.optional(words),
  /** The variable that overrides the command, where it is not `TAU_<ID>_COMMAND`. */
  variable: text,
  /** Where the kit installs the program, relative to the runtime's folder in Tau's state. */
  managed: text,
  oldest: text,
  /** The providers that belong to the program's maker. The first is the prefix of its models. */
  providers: z.optional(words),
  steers: z.optional(z.boolean()),
  /** Its driver sends each call through the host's gate, so a prompt need not wait for the turn hooks. */
  gated: z.optional(z.boolean()),
  /** It understands the prompt `/compact`. */
  compacts: z.optional(z.boolean()),
  /** Its driver answers side questions. */
  sideQuestions: z.optional(z.boolean()),
  /** Its driver signs in, and lists and recalls its conversations. */
  signsIn: z.optional(z.boolean()),
  imports: z.optional(z.boolean()),
  /**
   * A glob for a conversation's JSON Lines file in `home`, with `{id}` for its id. Its thread is imported again when the file
   * changes. After a turn in Tau, that takes a line with `"role":"user"` and a later `timestamp`.
   */
  historyFile: text,
  /** The advice to show while the program is missing, and while it is signed out. */
  install: text,
  signIn: text,
  /** The program's home folder. A change to one of `files`, which are in it or start with `~/`, may change its models. */
  home: z.optional(z.object({ variable: text, path: z.string(), files: words })),
  /** The project files that it would run, which the user must trust. Empty if it asks for trust by itself. */
  projectFiles: z.optional(words),
  /**
   * How it works at the access level `sandbox`, which is refused without this. With `"driver"`, its driver runs each command
   * through `launch.thread.sandbox` and sends each file tool through the gate. Otherwise the whole program runs in a sandbox.
   */
  sandbox: z.optional(z.union([z.literal("driver"), programNeeds])),
  /** Its package names, and the arguments with which a copy under `installer.folder` updates itself. */
  releases: z.optional(
    z.object({
      npm: text,
      formula: text,
      cask: text,
      installer: z.optional(z.object({ folder: z.string(), args: words })),
    }),
  ),
});
/** An entry of a manifest's `runtimes`: an agent's program, and what it can do. */
export type AgentProgram = z.infer<typeof agentProgram>;

/** An entry of the setting `runtimes`. With `like`, it adds another instance of that runtime. */
export const runtimeEntry = z.strictObject({
  like: z.optional(runtimeId),
  label: z.optional(z.string().check(z.minLength(1), z.maxLength(80))),
  command: z.optional(z.string().check(z.minLength(1))),
  args: z.optional(z.array(z.string())),
  env: z.optional(z.record(z.string(), z.string())),
  sandbox: z.optional(programNeeds),
});
export type RuntimeEntry = z.infer<typeof runtimeEntry>;

/** One runtime that a thread can have. */
export interface AgentInstance {
  readonly id: string;
  readonly label: string;
  readonly kit: string;
  readonly program: AgentProgram;
  readonly sandbox?: AgentProgram["sandbox"];
  readonly command: string;
  /** The variable that names the command, if one does. */
  readonly variable?: string;
  /** The user has named the command, in a variable or a setting. */
  readonly named: boolean;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

export function variableOf({ id, variable }: Pick<AgentProgram, "id" | "variable">): string {
  return variable ?? `TAU_${id.toUpperCase().replaceAll("-", "_")}_COMMAND`;
}

/** Lists each program, followed by the user's other instances of it. If two share an id, the first is used. */
export function instancesOf(
  offered: readonly { kit: string; program: AgentProgram }[],
  entries: Readonly<Record<string, RuntimeEntry>>,
  variables: Readonly<Record<string, string | undefined>>,
): AgentInstance[] {
  const settings = new Map(Object.entries(entries));
  const taken = new Set(["pi", ...offered.map(({ program }) => program.id)]);
  const all = offered
    .filter(({ program }, at) => program.id !== "pi" && offered.findIndex((o) => o.program.id === program.id) === at)
    .toSorted((a, b) => (a.program.order ?? 1000) - (b.program.order ?? 1000));
  return all.flatMap(({ kit, program }) => {
    const overridden = (variable: string): { command: string; variable: string } | undefined =>
      variables[variable] ? { command: variables[variable], variable } : undefined;
    const own = settings.get(program.id);
    const inherited = overridden(variableOf(program)) ?? (own?.command ? { command: own.command } : undefined);
    const others = [...settings].filter(
      ([id, { like }]) => like === program.id && !taken.has(id) && runtimeId.safeParse(id).success,
    );
    return [[program.id, own] as const, ...others].flatMap(([id, entry = {}]): AgentInstance[] => {
      const isFirst = id === program.id;
      const ownCommand = entry.command === undefined ? undefined : { command: entry.command };
      const named = isFirst ? inherited : (overridden(variableOf({ id })) ?? ownCommand ?? inherited);
      const command = named?.command ?? program.command;
      if (command === undefined) return [];
      const label = entry.label ?? (isFirst ? program.label : id);
      const { args = program.args ?? [], env = {} } = entry;
      const sandbox = program.sandbox === "driver" ? program.sandbox : (entry.sandbox ?? program.sandbox);
      return [{ ...named, id, label, kit, program, sandbox, command, named: named !== undefined, args, env }];
    });
  });
}
