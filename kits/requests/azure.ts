import { Refusal } from "tau/kit";
import * as z from "zod/mini";
import { checkOf, current, type Found, installed, isOpen, maybe, type Provider } from "./forge.ts";
import { read, refused, signedOut, type Tools } from "./forge.ts";
import type { Fields } from "./protocol.ts";

const HOST = "dev.azure.com";
const REMEDY = "Run `az login`, or `az devops login`.";
const NO_EXTENSION = "The DevOps extension of `az` is not installed. Run `az extension add --name azure-devops`.";
const VERDICTS = { passed: ["approved"], pending: ["queued", "running"], skipped: ["notApplicable"] };
/** Other policies, such as a number of reviewers, wait for people. */
const CHECK_POLICIES = ["Build", "Status"];
const MAX_DESCRIPTION_LENGTH = 4000;
/** Otherwise `az` would install the extension unasked. */
const env = { AZURE_EXTENSION_USE_DYNAMIC_INSTALL: "no" };

const pull = z.object({
  pullRequestId: z.int(),
  title: z.string(),
  description: maybe,
  status: z.string(),
  isDraft: z.nullish(z.boolean()),
  targetRefName: z.string(),
  lastMergeSourceCommit: z.nullish(z.object({ commitId: z.string() })),
  forkSource: z.optional(z.unknown()),
});
const policy = z.object({
  status: z.string(),
  configuration: z.object({ type: z.object({ displayName: z.string() }), settings: z.object({ displayName: maybe }) }),
});

const branchOf = (ref: string): string => ref.replace(/^refs\/heads\//, "");

function foundIn(listed: z.infer<typeof pull>, page: string): Found {
  const { pullRequestId: number, status, isDraft } = listed;
  return {
    number,
    url: `${page}/pullrequest/${number}`,
    title: listed.title,
    body: listed.description ?? "",
    state: status === "completed" ? "merged" : status === "abandoned" ? "closed" : isDraft ? "draft" : "open",
    base: branchOf(listed.targetRefName),
    head: listed.lastMergeSourceCommit?.commitId ?? "",
    checks: [],
  };
}

/** `az` takes a value that starts with `@` for a file to read. */
const option = (name: string, value: string): string => `--${name}=${value.replace(/^@/, " @")}`;

function encode({ title, body, draft }: Fields): string[] {
  if (body.length > MAX_DESCRIPTION_LENGTH)
    throw new Refusal("invalid", "On Azure DevOps, a description can be at most 4,000 characters long.");
  return [option("title", title), "--description=@-", `--draft=${draft}`];
}

async function succeeds(tools: Tools, ...args: string[]): Promise<boolean> {
  return installed(await tools.run(["az", ...args, "--output=none"], { env }), "az").ok;
}

export const azure: Provider = {
  name: "Azure DevOps",
  noun: "pull request",
  sigil: "!",
  forks: false,
  remedy: "Run `az login`. A token from `az devops login` works too, but does not show here.",
  async logins(tools) {
    if (!(await succeeds(tools, "extension", "show", "--name=azure-devops")))
      throw new Refusal("not-found", NO_EXTENSION);
    return (await succeeds(tools, "account", "show")) ? [HOST] : [];
  },
  connect(tools, { from, branch }) {
    const [organization = "", project = "", name = ""] = from.split("/");
    const page = `https://${HOST}/${organization}/${project}/_git/${name}`;
    const repo = [option("project", decodeURIComponent(project)), option("repository", decodeURIComponent(name))];
    const source = `--source-branch=refs/heads/${branch}`;
    const az = async (args: string[], input?: string): Promise<string> => {
      const common = [`--organization=https://${HOST}/${organization}`, "--detect=false", "--output=json"];
      const ran = installed(await tools.run(["az", "repos", ...args, ...common], { input, env }), "az");
      if (ran.ok) return ran.stdout;
      if (/requires the extension|'repos' is misspelled/.test(ran.stderr)) throw new Refusal("not-found", NO_EXTENSION);
      throw /az (devops )?login|TF400813/.test(ran.stderr) ? signedOut(HOST, REMEDY) : refused(HOST, "", ran.stderr);
    };
    return {
      async about() {
        const { defaultBranch } = await read(z.object({ defaultBranch: maybe }), az(["show", ...repo]));
        return { defaultBranch: branchOf(defaultBranch ?? ""), methods: ["merge", "squash"] };
      },
      async find() {
        const listed = await read(z.array(pull), az(["pr", "list", ...repo, source, "--status=all"]));
        const found = current(listed.filter(({ forkSource }) => !forkSource).map((one) => foundIn(one, page)));
        if (!found || !isOpen(found)) return found;
        const id = `--id=${found.number}`;
        // A list cuts descriptions short, and an edit would save that.
        const [whole, policies] = await Promise.all([
          read(pull, az(["pr", "show", id])),
          read(z.array(policy), az(["pr", "policy", "list", id])),
        ]);
        const checks = policies
          .filter(({ configuration }) => CHECK_POLICIES.includes(configuration.type.displayName))
          .map(({ status, configuration: { type, settings } }) =>
            checkOf(settings.displayName ?? type.displayName, status, undefined, VERDICTS),
          );
        return { ...foundIn(whole, page), checks };
      },
      open: async (base, fields) =>
        az(["pr", "create", ...repo, source, `--target-branch=refs/heads/${base}`, ...encode(fields)], fields.body),
      edit: async ({ number }, fields) => az(["pr", "update", `--id=${number}`, ...encode(fields)], fields.body),
      merge: ({ number }, method) =>
        az(["pr", "update", `--id=${number}`, "--status=completed", `--squash=${method === "squash"}`]),
    };
  },
};
