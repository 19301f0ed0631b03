// What many bundled kits' host and worker parts share.
import { Refusal } from "tau/kit";
import type { defineTool, HostPart, observers } from "tau/kit/host";
import type * as z from "zod/mini";

export { printOnce } from "./print-once.ts";

export type KitHost = Parameters<HostPart>[0];
declare const runJob: KitHost["jobs"]["run"];
export type JobKind<Plan = unknown> = Parameters<typeof runJob<Plan, undefined>>[0];
export type Call<Input = unknown> = Parameters<Parameters<typeof defineTool<Input>>[0]["run"]>[0];
export type ObservedEvent = Parameters<Parameters<typeof observers.of>[0]>[0];

/** Lists the first few of these paths for a message, and counts the rest. */
export function namesOf(paths: readonly string[]): string {
  const shown = paths.slice(0, 10).map((path) => JSON.stringify(path));
  return shown.join(", ") + (paths.length > shown.length ? ` and ${paths.length - shown.length} more` : "");
}

/** Checks a kit's settings. `expected` says what each must be, for the refusal that names the first invalid one. */
export function checkedSettings<Settings>(
  kit: string,
  schema: z.ZodMiniType<Settings>,
  expected: Readonly<Record<keyof Settings, string>>,
  given: unknown,
): Settings {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const name = result.error.issues[0]?.path[0] as keyof Settings & string;
  throw new Refusal("invalid", `"${kit}/${name}" in kitSettings must be ${expected[name]}.`);
}
