// A commit's checks on GitHub, summed up as `gh pr checks` does it.
import * as z from "zod/mini";
import { listAt } from "./cli-api.ts";
import { type Api, checkOf, maybe, read } from "./forge.ts";
import { HttpError } from "./http.ts";
import type { Check } from "./protocol.ts";

const VERDICTS = {
  passed: ["success"],
  pending: ["pending", "stale"],
  skipped: ["skipped", "neutral"],
  cancelled: ["cancelled"],
};

const checkRun = z.object({
  id: z.int(),
  name: z.string(),
  conclusion: maybe,
  html_url: maybe,
  check_suite: z.nullish(z.object({ id: z.int() })),
  app: z.nullish(z.object({ slug: maybe })),
  output: z.nullish(z.object({ title: maybe })),
});
type CheckRun = z.infer<typeof checkRun>;
const workflowRun = z.object({ check_suite_id: z.int(), workflow_id: z.int(), event: z.string() });
const status = z.object({ context: z.string(), state: z.string(), target_url: maybe, description: maybe });
const report = z.extend(checkRun, { output: z.object({ summary: maybe, text: maybe }) });

/** A run is superseded by a later one that has the same name, workflow and event. */
async function latestRuns(api: Api, repo: string, commit: string, runs: CheckRun[]): Promise<CheckRun[]> {
  if (new Set(runs.map(({ name }) => name)).size === runs.length) return runs;
  const path = `${repo}/actions/runs?head_sha=${commit}`;
  const workflows = (await listAt(api, path, workflowRun, "workflow_runs").catch(HttpError.unlessHidden)) ?? [];
  const origins = new Map(workflows.map((run) => [run.check_suite_id, `${run.workflow_id} ${run.event}`]));
  const keyOf = ({ name, check_suite: suite, app }: CheckRun): string =>
    JSON.stringify([name, origins.get(suite?.id ?? 0) ?? (app?.slug === "github-actions" ? suite?.id : app?.slug)]);
  return [...new Map(runs.toSorted((a, b) => a.id - b.id).map((run) => [keyOf(run), run])).values()];
}

export async function checksOf(api: Api, repo: string, head: string): Promise<Check[]> {
  const commit = encodeURIComponent(head);
  const [runs, statuses] = await Promise.all([
    listAt(api, `${repo}/commits/${commit}/check-runs`, checkRun, "check_runs"),
    listAt(api, `${repo}/commits/${commit}/status`, status, "statuses"),
  ]);
  return [
    ...(await latestRuns(api, repo, commit, runs)).map(({ id, name, conclusion, html_url: url, output }) =>
      checkOf(name, conclusion ?? "pending", url, VERDICTS, { summary: output?.title, job: String(id) }),
    ),
    ...statuses.map((one) => checkOf(one.context, one.state, one.target_url, VERDICTS, { summary: one.description })),
  ];
}

/** A job of GitHub Actions has its check run's id. Other apps put their report into the run itself. */
export async function logOf(api: Api, repo: string, job: string): Promise<string> {
  const { app, output } = await read(report, api("GET", `${repo}/check-runs/${job}`));
  if (app?.slug !== "github-actions") return [output.summary, output.text].filter(Boolean).join("\n\n");
  const log = (await api("GET", `${repo}/actions/jobs/${job}/logs`)).replaceAll(/^\uFEFF?\d{4}-\S+Z /gm, "");
  // What follows the last error is the runner's clean-up.
  const end = log.indexOf("\n", log.lastIndexOf("##[error]"));
  return log.includes("##[error]") && end > 0 ? log.slice(0, end) : log;
}
