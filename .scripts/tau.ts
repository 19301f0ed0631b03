// `npm start` and `npm run tau`: builds if the sources have changed, then becomes the `tau` command.
import { inRoot } from "../.config/paths.ts";
import { readHostFile, statePaths } from "../actors/system/state-folder.ts";
import { buildIfStale } from "./building.ts";
import { userEnvironment } from "./user-environment.ts";

if ((await buildIfStale()) && readHostFile(statePaths())) {
  console.error(
    "A host from the earlier build is running. `npm run tau -- quit` stops it, and the next start uses this one.",
  );
}
process.chdir(process.env.INIT_CWD ?? ".");
process.execve?.(
  process.execPath,
  [process.execPath, inRoot("dist/tau.js"), ...process.argv.slice(2)],
  userEnvironment(),
);
