import { TRUST_ANSWERS, trustQuestion } from "../../../machines/protocol/question.ts";
import type { SessionTarget } from "../../../machines/protocol/runtime.ts";
import { projectOf } from "../../system/worktree-folders.ts";
import type { Questions } from "./questions.ts";
import { pi } from "./sdk.ts";

/** `undefined` until the user decides. A project with nothing to load is not trusted for what it gains later. */
export function storedTrust(cwd: string): boolean | undefined {
  const agentDir = pi.getAgentDir();
  const decision = new pi.ProjectTrustStore(agentDir).get(projectOf(cwd));
  if (decision !== null) return decision;
  if (!pi.hasTrustRequiringProjectResources(cwd)) return false;
  const fallback = pi.SettingsManager.create(cwd, agentDir, { projectTrusted: false }).getDefaultProjectTrust();
  return fallback === "ask" ? undefined : fallback === "always";
}

/** Asks, and keeps a yes or a no in Pi's trust store, where the `pi` CLI finds it too. */
export async function askForTrust({ cwd }: SessionTarget, questions: Questions): Promise<boolean | undefined> {
  const question = trustQuestion(`${projectOf(cwd)} has its own Pi settings, extensions or skills`);
  const trusted = TRUST_ANSWERS.get((await questions.ask(question)) ?? null);
  if (trusted !== undefined) new pi.ProjectTrustStore(pi.getAgentDir()).set(projectOf(cwd), trusted);
  return trusted;
}
