import { runCli } from "../cli/program.ts";
import { forgetLauncher } from "../system/own-node.ts";
import { statePaths } from "../system/state-folder.ts";
import { installationAt } from "./installation.ts";

export async function main(cliUrl: string): Promise<void> {
  forgetLauncher();
  const installation = installationAt(cliUrl);
  const paths = statePaths();
  await runCli({
    paths,
    version: installation.version,
    cli: installation.cli,
    types: installation.types,
    kitCommands: async () => (await import("./cli-kits.ts")).kitCommands(paths),
    // Loaded on demand: most commands only talk to a host.
    startHost: async (options) => (await import("./host.ts")).startHost({ ...options, paths, installation }),
  });
}
