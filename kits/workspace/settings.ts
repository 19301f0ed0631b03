import { isAbsolute } from "node:path";
import * as z from "zod/mini";
import { checkedSettings } from "../common/host-api.ts";
import { KIT } from "./protocol.ts";

const inProject = z.string().check(
  z.trim(),
  z.refine((path) => path !== "" && !isAbsolute(path) && !path.includes("..")),
);

const SCHEMAS = {
  setup: z._default(z.string(), ""),
  teardown: z._default(z.string(), ""),
  copy: z._default(z.array(inProject), []),
  icon: z.optional(inProject),
};
type Settings = { [Name in keyof typeof SCHEMAS]: z.infer<(typeof SCHEMAS)[Name]> };

const EXPECTED: Record<keyof Settings, string> = {
  setup: 'a command, like "npm ci"',
  teardown: 'a command, like "docker compose down"',
  copy: 'a list of paths inside the project, like [".env"]',
  icon: "the path of an image inside the project",
};

/** Settings are checked one at a time, so that an invalid one stops only what needs it. */
export function settingIn<Name extends keyof Settings>(given: Record<string, unknown>, name: Name): Settings[Name] {
  const settings = checkedSettings<Record<string, unknown>>(KIT, z.object({ [name]: SCHEMAS[name] }), EXPECTED, given);
  return settings[name] as Settings[Name];
}
