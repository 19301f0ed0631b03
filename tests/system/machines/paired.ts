import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { Lan } from "../../support/namespaces.ts";
import { addByLink } from "./two-hosts.ts";

/** A laptop with a Git project, whose agents may work on the desk. */
export async function pairedHosts(lan: Lan) {
  const [near, far] = [lan.computer(), lan.computer()];
  const [laptop, desk] = [await near.sandbox(), await far.sandbox()];
  await Promise.all([desk.tau("network", "on", "lan", "--no-announce"), laptop.tau("threads")]);
  await addByLink(laptop, desk, "--name", "desk");
  laptop.git("init", "-qb", "main");
  laptop.write(join(laptop.project, "a.txt"), "one\n");
  // Several pieces, which no compression shrinks.
  laptop.write(join(laptop.project, "noise.bin"), randomBytes(2_500_000));
  laptop.git("add", "-A");
  laptop.git("commit", "-qm", "Start");
  return { near, laptop, desk };
}
