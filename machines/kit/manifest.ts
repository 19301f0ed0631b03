import * as z from "zod/mini";
import { agentProgram } from "./agent-program.ts";
import { type Permission, PERMISSIONS } from "./permissions.ts";

export const MANIFEST_FILE = "tau-extension.json";

const names = Object.keys(PERMISSIONS) as [Permission, ...Permission[]];
const part = z.optional(
  z
    .string("must be a file's name")
    .check(z.regex(/^(?![/\\]|\w:)(?!(.*[/\\])?\.\.([/\\]|$)).+/, "must be a file inside the kit's folder")),
);
const line = (most: number) =>
  z
    .string("must be text")
    .check(
      z.regex(/^[^\p{Cc}]+$/u, "must be one line of text"),
      z.maxLength(most, `can be up to ${most} characters long`),
    );

/** A kit's tau-extension.json. Each part is a file beside it. */
export const manifest = z.object({
  id: z
    .string("must be text")
    .check(
      z.regex(/^[a-z][a-z\d_-]*(\.[a-z\d_-]+)*$/, "must be lower case, like me.my-kit"),
      z.maxLength(80, "can be up to 80 characters long"),
    ),
  name: line(80),
  description: line(400),
  version: z.optional(line(40)),
  permissions: z._default(z.array(z.enum(names, `must be one of ${names.join(", ")}`), "must be a list"), []),
  host: part,
  worker: part,
  window: part,
  view: part,
  pi: part,
  cli: part,
  styles: part,
  /** The top-level commands of `tau` that its CLI part adds or extends. */
  commands: z.optional(
    z.array(
      z.string("must be text").check(z.regex(/^[a-z][a-z\d-]*$/, "must be lower case, like my-command")),
      "must be a list",
    ),
  ),
  /** The agents that its worker part drives. */
  runtimes: z.optional(z.array(agentProgram, "must be a list")),
  /**
   * If a kit may reach remote hosts, only the owner may address its actors, except for these, which check the caller
   * themselves. `""` is the actor at `kit/<id>`, and `"runs/"` is every actor below that path.
   */
  forDevices: z.optional(z.array(z.string("must be text"), "must be a list")),
  /** `tau doctor` asks the actor at `kit/<id>/doctor` for its findings. */
  doctor: z.optional(z.boolean("must be true or false")),
  /** A bundled kit with this is off until the user switches it on. */
  optIn: z.optional(z.boolean("must be true or false")),
  /** Its host part starts only when it is addressed, so it offers no tools, gates or observers. */
  lazy: z.optional(z.boolean("must be true or false")),
});
export type Manifest = z.infer<typeof manifest>;
