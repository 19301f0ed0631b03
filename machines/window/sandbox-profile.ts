import { Refusal } from "../protocol/refusal.ts";

export const SANDBOX_BLOCKED =
  "This system's AppArmor keeps Chromium from making its sandbox, and Tau's window never runs without one.";

export const profileGrants = (program: string): string =>
  `An AppArmor profile lets whatever is at ${program} make user namespaces, and changes nothing else. Adding it needs an administrator's password.`;

/** The format is that of apparmor.d(5). The profile confines nothing: having one at all is what lifts the restriction. */
export function sandboxProfile(name: string, program: string): string {
  // AppArmor would read such a path as a pattern, which would cover other programs too.
  if (!/^\/[^\p{Cc}"\\*?[\]{}^]+$/u.test(program))
    throw new Refusal(
      "invalid",
      `AppArmor cannot be given the path ${JSON.stringify(program)}. Move it to a path without special characters.`,
    );
  return `abi <abi/4.0>,\n\nprofile ${name} "${program}" flags=(unconfined) {\n  userns,\n}\n`;
}
