// Gives the bridge to each `pi` that starts from an environment, without writing to Pi's folder. It uses both a script
// that is first on PATH and a preload for Node, because a shell's start-up files may undo either.
import { mkdir } from "node:fs/promises";
import { delimiter, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { extensionSource } from "./install.ts";

const quoted = (path: string): string => `'${path.replaceAll("'", String.raw`'\''`)}'`;

/** Pi knows these only as its first argument, and they open no session. */
const SUBCOMMANDS = ["install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"];

function preloadFor(extension: string): string {
  return `try {
  var argv = process.argv, extension = ${JSON.stringify(extension)};
  var isPi = /\\/pi-coding-agent\\/dist\\/(bundle\\/)?cli\\.js$/.test(require("fs").realpathSync(argv[1]).split(require("path").sep).join("/"));
  if (isPi && !argv.includes(extension) && !${JSON.stringify(SUBCOMMANDS)}.includes(argv[2]))
    argv.splice(2, 0, "--extension", extension);
} catch (notAFile) {
  // Node was started without a script, so this is not Pi.
}
`;
}

function scriptFor(extension: string, bin: string): string {
  return `#!/bin/sh
own=${quoted(bin)}
rest=$PATH: PATH=
while [ -n "$rest" ]; do
  [ "\${rest%%:*}" = "$own" ] || PATH=\${PATH:+$PATH:}\${rest%%:*}
  rest=\${rest#*:}
done
case $1 in ${SUBCOMMANDS.join("|")}) exec pi "$@" ;; esac
exec pi --extension ${quoted(extension)} "$@"
`;
}

/** Writes its files to `folder`. `built` is the folder of Tau's built files. */
export async function withPiBridge(env: NodeJS.ProcessEnv, folder: string, built: string): Promise<NodeJS.ProcessEnv> {
  const [extension, preload, bin] = [
    join(folder, "tau-session-bridge.ts"),
    join(folder, "preload.cjs"),
    join(folder, "bin"),
  ];
  await mkdir(bin, { recursive: true });
  await Promise.all([
    writeFileAtomic(extension, extensionSource(built, extension), { fsync: false }),
    writeFileAtomic(preload, preloadFor(extension), { fsync: false }),
    writeFileAtomic(join(bin, "pi"), scriptFor(extension, bin), { fsync: false, mode: 0o700 }),
  ]);
  return {
    ...env,
    // Git Bash would spell the script's folder in a way of its own, and the script would find itself for ever.
    PATH: [process.platform !== "win32" && bin, env.PATH].filter(Boolean).join(delimiter),
    NODE_OPTIONS: [env.NODE_OPTIONS, `--require "${preload.replaceAll(/["\\]/g, "\\$&")}"`].filter(Boolean).join(" "),
  };
}
