import { rmSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { InstalledCliPart } from "../../kit/cli-parts-file.ts";
import { readSmallFile } from "../../system/small-file.ts";
import { builtName } from "./build.ts";
import type { Kit } from "./kit.ts";

/** Lists the CLI parts of the installed kits that are on in `file`, where the `tau` command looks for them. */
export function writeCliParts(file: string, kits: readonly Kit[]): void {
  const withCommands = kits.filter((kit) => kit.package.origin !== "bundled" && kit.package.manifest.cli);
  // A kit's commands must not vanish for a moment at each start of the host.
  if (withCommands.some(({ actor }) => actor.getSnapshot().matches("building"))) return;
  const parts = withCommands.flatMap(({ on, built, package: { manifest, project } }): InstalledCliPart[] =>
    on && built
      ? [{ id: manifest.id, commands: manifest.commands ?? [], script: join(built, builtName("cli")), project }]
      : [],
  );
  const text = JSON.stringify(parts);
  if (parts.length === 0) rmSync(file, { force: true });
  else if (readSmallFile(file)?.toString() !== text) writeFileAtomic.sync(file, text);
}
