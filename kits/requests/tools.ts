import { homedir } from "node:os";
import { Refusal } from "tau/kit";
import { type Git, runProgram } from "tau/kit/host";
import type { Tools } from "./forge.ts";
import { Traffic } from "./http.ts";

const DEADLINE_MS = 60_000;
const QUIET = {
  NO_COLOR: "1",
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GLAB_CHECK_UPDATE: "false",
};

/** Everything runs in the home folder, so that no repository's configuration applies. */
export function toolsOf(
  env: NodeJS.ProcessEnv,
  git: Git,
  signal: AbortSignal,
  { home = homedir(), traffic = new Traffic() } = {},
): Tools {
  return {
    env,
    traffic,
    async run(argv, { input, env: more } = {}) {
      const options = { cwd: home, env: { ...env, ...QUIET, ...more }, input, deadlineMs: DEADLINE_MS, signal };
      const { stdout, stderr, failure, how } = await runProgram(argv, options);
      if (failure === "missing") return undefined;
      if (failure === "deadline") throw new Refusal("failed", `\`${argv[0]}\` did not finish within a minute.`);
      return { ok: !failure, stdout, stderr: stderr || (failure ? `${argv[0]} ${how}.` : "") };
    },
    async credential(host) {
      const options = { input: `protocol=https\nhost=${host}\n\n`, env: { GIT_ASKPASS: "" }, also: [128], signal };
      const { text } = await git.run(home, ["credential", "fill"], options);
      const [username, password] = [/^username=(.*)/m.exec(text)?.[1], /^password=(.*)/m.exec(text)?.[1]];
      return username && password ? { username, password } : undefined;
    },
    fetch: (url, options) =>
      fetch(url, { ...options, signal: AbortSignal.any([signal, AbortSignal.timeout(DEADLINE_MS)]) }),
  };
}
