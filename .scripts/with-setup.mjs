// Installs what is missing, then runs its arguments on the project's own Node. This file alone must run on Node 20.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const inRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const onWindows = process.platform === "win32";
const node = inRoot(`node_modules/node/bin/node${onWindows ? ".exe" : ""}`);
const changedAt = (path) => statSync(inRoot(path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const PROGRESS_INTERVAL_MS = 5000;

/** npm reports no progress of its own, so this counts the locked packages that it has unpacked. */
function countInstalled() {
  const { packages } = JSON.parse(readFileSync(inRoot("package-lock.json"), "utf8"));
  return Object.keys(packages).filter((folder) => folder && existsSync(inRoot(`${folder}/package.json`))).length;
}

// To prepare a Git address for a global install, npm links its temporary clone in Tau's place, and then deletes it.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === "true") {
  console.error(
    "npm cannot install Tau globally from Git in one step. Run `npm pack <address>`, then install that file, also if Tau was installed before.",
  );
  process.exit(1);
}

if (!existsSync(node) || changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  console.error("Installing Tau's dependencies, including Node 24. This can take a few minutes the first time…");
  const flags = [
    // `npm link` hands its settings down to this.
    "--global=false",
    "--include=dev",
    "--ignore-scripts=false",
    "--engine-strict=false",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
    "--no-progress",
  ];
  const install = spawn(`npm ci ${flags.join(" ")}`, { shell: true, cwd: inRoot("."), stdio: ["ignore", 2, 2] });
  const startedAt = Date.now();
  let before = 0;
  const progress = setInterval(() => {
    const seconds = Math.round((Date.now() - startedAt) / 1000);
    const count = countInstalled();
    const news =
      count === 0 ? "Downloading packages" : count > before ? `${count} packages installed` : "Still working";
    console.error(`  ${news} (${seconds} s)`);
    before = count;
  }, PROGRESS_INTERVAL_MS);
  const [status] = await once(install, "exit");
  clearInterval(progress);
  if (status !== 0) process.exit(status ?? 1);
}

const child = spawn(node, process.argv.slice(2), { stdio: "inherit" });
// A terminal sends Ctrl-C to the child too, which takes a second one as calmly as the first.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code) => process.exit(code ?? 1));
