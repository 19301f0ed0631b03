#!/usr/bin/env node
// The `tau` command. It loads nothing before it has checked that this Node can run the rest.

if (Number.parseInt(process.versions.node) < 24) {
  console.error(
    `tau: needs Node 24 or later, and this is Node ${process.versions.node}. In Tau's folder, \`npm run tau -- …\` brings its own.`,
  );
  process.exit(1);
}
// Windows would else prefer a `git.exe` or `node.exe` in the current folder, which may be a clone's.
if (process.platform === "win32") process.env.NoDefaultCurrentDirectoryInExePath = "1";
const { loadCli } = await import("./load-cli.ts");
await loadCli(import.meta.url).main(import.meta.url);
