// What a service is, whichever manager runs it.
import * as z from "zod/mini";
import { Refusal } from "../protocol/refusal.ts";

export const serviceDefinition = z.object({
  /** Node, or Electron in Node mode. */
  runner: z.string(),
  cli: z.string(),
  env: z.record(z.string(), z.string()),
  display: z.optional(
    z.object({
      number: z.int(),
      xvfb: z.string(),
      cookieFile: z.string(),
      /** The command line of the window, where Electron is there. */
      window: z.optional(z.array(z.string())),
    }),
  ),
});
export type ServiceDefinition = z.infer<typeof serviceDefinition>;

/** The user and state folder that a service belongs to. */
export interface Place {
  readonly stateFolder: string;
  /** Tells this state folder's service from another's. */
  readonly digest: string;
  readonly isDefaultFolder: boolean;
  readonly home: string;
  readonly uid: number;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export interface Step {
  readonly argv: readonly string[];
  /** The step may fail if there is nothing left for it to do. */
  readonly mayFail?: boolean;
  readonly tries?: number;
}

export interface ServiceFile {
  readonly path: string;
  /** Absent where this definition has no such file. */
  readonly text?: string;
  readonly encoding?: "utf16le";
}

/** The files and commands of one service manager. */
export interface Manager {
  readonly name: string;
  /** Succeeds where the manager can be reached. */
  readonly probe: Step;
  readonly unreachable: string;
  /** The first file is the one to show. Without a definition, only the paths are returned. */
  files(definition?: ServiceDefinition): readonly [ServiceFile, ...ServiceFile[]];
  /** The steps to run after the files are written. */
  readonly register: readonly Step[];
  /** The steps to run before the files are removed, and after. Neither ends the host. */
  readonly unregister: readonly Step[];
  readonly forget: readonly Step[];
  readonly start: readonly Step[];
  readonly stop: readonly Step[];
  /** The steps that restart the service with its changed files. */
  readonly restart: readonly Step[];
}

export const hostCommand = ({ runner, cli }: ServiceDefinition): string[] => [runner, cli, "host", "--service"];

/** The variables that the host itself reads. Agents get all others, such as API keys, from the login shell. */
const CARRIED = /^(PATH|SHELL|LANG|NODE_EXTRA_CA_CERTS|PI_(OFFLINE|CODING_AGENT_(SESSION_)?DIR)|TAU_\w+)$/;
const LEFT_OUT = /^TAU_(PROCESS_TAG|NO_FOCUS|\w*(SIGNING_KEY|TOKEN|SECRET|PASSWORD)\w*)$/;

export function carriedEnvironment({ env, stateFolder }: Pick<Place, "env" | "stateFolder">): Record<string, string> {
  const carried = Object.entries(env).flatMap(([name, value]) =>
    value && CARRIED.test(name) && !LEFT_OUT.test(name) ? [[name, value] as const] : [],
  );
  return { ...Object.fromEntries(carried.toSorted(([a], [b]) => (a < b ? -1 : 1))), TAU_USER_DATA: stateFolder };
}

/** No manager's format can hold a control character. */
export function plain(text: string): string {
  if (/\p{Cc}/u.test(text))
    throw new Refusal(
      "invalid",
      `A service cannot be given ${JSON.stringify(text)}, which contains a control character.`,
    );
  return text;
}

export const xmlText = (text: string): string =>
  plain(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
