// What the forges are sent, and how their answers are read. The answers follow each forge's API reference.
import { expect, test } from "vitest";
import { azure } from "../../../kits/requests/azure.ts";
import { bitbucket } from "../../../kits/requests/bitbucket.ts";
import type { Found, Ran, Target, Tools } from "../../../kits/requests/forge.ts";
import { gitea } from "../../../kits/requests/gitea.ts";
import { github } from "../../../kits/requests/github.ts";
import { gitlab } from "../../../kits/requests/gitlab.ts";
import { Traffic } from "../../../kits/requests/http.ts";
import { presented } from "../../../kits/requests/request.ts";

const target: Target = { host: "code.example", named: true, into: "acme/app", from: "me/app", branch: "fix/#1" };
const fields = { title: "@notes", body: "- one\n--two", draft: true };
const found: Found = {
  number: 4,
  url: "https://code.example/4",
  title: "T",
  body: "",
  state: "open",
  base: "main",
  head: "abc",
  checks: [],
};
const says = (answer: unknown, stderr = "HTTP/1.1 200 OK\n", ok = true): Ran => ({
  ok,
  stdout: JSON.stringify(answer),
  stderr,
});

function toolsWith(answer: (line: string) => Ran | undefined, more: Partial<Tools> = {}) {
  const ran: { argv: readonly string[]; input?: string; env?: NodeJS.ProcessEnv }[] = [];
  const tools: Tools = {
    env: {},
    async run(argv, options) {
      ran.push({ argv, ...options });
      const said = answer(argv.join(" "));
      // These two print the headers before the body.
      const hasHeaders = said && /^(gh|glab) api/.test(argv.join(" "));
      return hasHeaders ? { ...said, stdout: `${said.stderr}\r\n${said.stdout}`, stderr: "" } : said;
    },
    traffic: new Traffic(),
    credential: async () => undefined,
    fetch: () => Promise.reject(new Error("No request is expected.")),
    ...more,
  };
  return { tools, ran, last: () => [ran.at(-1)!.argv.join(" "), ran.at(-1)!.input] as const };
}

test.for([
  [github, "gh"],
  [gitlab, "glab"],
  [gitea, "tea"],
  [azure, "az"],
] as const)("a missing program is reported: %$", async ([provider, program]) => {
  const { tools } = toolsWith(() => undefined);
  const missing = `\`${program}\` is not installed`;
  await expect(provider.logins(tools)).rejects.toThrow(missing);
  await expect((async () => (await provider.connect(tools, target)).find())()).rejects.toThrow(missing);
});

test("a token in the environment goes only to the host that it is for", async () => {
  const keepsToken = async (host: string, env: NodeJS.ProcessEnv) => {
    const { tools, ran } = toolsWith(() => says([]), { env });
    await (await gitlab.connect(tools, { ...target, from: target.into, host, named: false })).find();
    return ran.some((call) => !("GITLAB_TOKEN" in call.env!));
  };
  expect(await keepsToken("gitlab.com", {})).toBe(true);
  expect(await keepsToken("gitlab.other.example", {})).toBe(false);
  expect(await keepsToken("gitlab.work.example", { GITLAB_HOST: "https://gitlab.work.example:8443/" })).toBe(true);
  expect(await keepsToken("gitlab.com", { GITLAB_HOST: "gitlab.work.example" })).toBe(false);
});

test("GitHub: a fork's branch is prefixed with its owner, and a failed check beyond the first page counts", async () => {
  const pull = {
    number: 4,
    html_url: found.url,
    title: "T",
    state: "open",
    base: { ref: "main" },
    head: { sha: "abc" },
  };
  const { tools, ran } = toolsWith((line) => {
    if (line.includes("/pulls?")) return says([{ ...pull, number: 5, state: "closed" }, pull]);
    if (line.endsWith("/pulls/4")) return says(pull);
    if (line.includes("/status?"))
      return says({ statuses: [{ context: "ci", state: "pending", target_url: "javascript:1" }] });
    const passed = Array.from({ length: 100 }, (_, id) => ({ id, name: `unit ${id}`, conclusion: "success" }));
    return says({
      check_runs: line.endsWith("page=1") ? passed : [{ id: 100, name: "slow", conclusion: "timed_out" }],
    });
  });
  const request = presented((await (await github.connect(tools, target)).find())!, "#");
  expect(ran[0]!.argv.at(-1)).toBe("repos/acme/app/pulls?state=all&head=me%3Afix%2F%231");
  expect(request).toMatchObject({ label: "#4", verdict: "failed" });
  expect(request.checks.slice(0, 2)).toEqual([
    { name: "slow", state: "failed", job: "100" },
    { name: "ci", state: "pending" },
  ]);
});

test("GitLab: a fork's request is opened from the fork, and another fork's request is not mistaken for it", async () => {
  const listed = {
    web_url: found.url,
    title: "T",
    state: "merged",
    draft: false,
    target_branch: "main",
    target_project_id: 1,
  };
  const { tools, last } = toolsWith((line) =>
    says(
      line.includes("?state")
        ? [3, 2].map((id) => ({ ...listed, iid: id, source_project_id: id }))
        : { id: line.endsWith("/me%2Fapp") ? 2 : 1 },
    ),
  );
  const forge = await gitlab.connect(tools, target);
  expect(await forge.find()).toMatchObject({ number: 2, state: "merged" });
  await forge.open("main", fields);
  expect(last()[0]).toMatch(/--method=POST .* projects\/me%2Fapp\/merge_requests$/);
  expect(JSON.parse(last()[1]!)).toMatchObject({ title: "Draft: @notes", target_project_id: 1 });
});

const TEA_LOGINS = [
  { name: "other", url: "https://other.example", ssh_host: "other.example", default: "true" },
  { name: "work", url: "https://web.example/git", ssh_host: "code.example", default: "false" },
];

test("tea: requests are listed, opened, edited and merged with the login for their host", async () => {
  const pull = (number: number, owner: string) => ({
    number,
    html_url: found.url,
    title: "WIP: T",
    body: "",
    state: "open",
    merged: false,
    mergeable: false,
    base: { ref: "main" },
    head: { label: "fix/#1", sha: "abc", repo: { full_name: `${owner}/app` } },
  });
  const { tools, last } = toolsWith((line) => {
    if (line === "tea logins list --output=json") return says(TEA_LOGINS);
    if (line.includes("/commits/abc/status")) return says({ statuses: [{ context: "ci", status: "error" }] });
    return says([line.endsWith("page=1") ? pull(9, "stranger") : pull(4, "Me")]);
  });
  expect(await gitea.logins(tools)).toEqual(["other.example", "web.example"]);
  const forge = await gitea.connect(tools, { ...target, into: "git/acme/app" });
  expect(await forge.find()).toEqual({
    ...found,
    state: "draft",
    conflicts: false,
    checks: [{ name: "ci", state: "failed" }],
  });
  const call = (method: string, path: string, body: object) => [
    `tea api --login=work --method=${method} --include --data=@- /repos/acme/app/pulls${path}`,
    JSON.stringify(body),
  ];
  await forge.open("main", fields);
  expect(last()).toEqual(
    call("POST", "", { title: "WIP: @notes", body: fields.body, base: "main", head: "me:fix/#1" }),
  );
  await forge.edit(found, { ...fields, draft: false });
  expect(last()).toEqual(call("PATCH", "/4", { title: "@notes", body: fields.body }));
  await forge.merge(found, "rebase");
  expect(last()).toEqual(call("POST", "/4/merge", { Do: "rebase", head_commit_id: "abc" }));
});

test("tea: an HTTP error is a failure although tea exits with 0, and no other host's login is used", async () => {
  const { tools } = toolsWith((line) =>
    line.includes("logins")
      ? says(TEA_LOGINS)
      : says({ message: "Not mergeable" }, "HTTP/2.0 405 Method Not Allowed\n"),
  );
  await expect((await gitea.connect(tools, target)).merge(found, "merge")).rejects.toThrow(
    "code.example: Not mergeable",
  );
  await expect(gitea.connect(tools, { ...target, host: "third.example" })).rejects.toThrow("tea login add");
});

test("az: the whole description is read, and no text is mistaken for a file or an option", async () => {
  const pull = {
    pullRequestId: 4,
    title: "T",
    status: "active",
    targetRefName: "refs/heads/main",
    lastMergeSourceCommit: { commitId: "abc" },
  };
  const policy = (type: string, status: string) => ({
    status,
    configuration: { type: { displayName: type }, settings: {} },
  });
  const { tools, ran } = toolsWith((line) => {
    if (line.includes("policy list"))
      return says([policy("Build", "running"), policy("Minimum number of reviewers", "queued")]);
    return says(line.includes("pr list") ? [{ ...pull, description: "cut" }] : { ...pull, description: "whole" });
  });
  const forge = await azure.connect(tools, { ...target, from: "acme/My%20Work/app" });
  const url = "https://dev.azure.com/acme/My%20Work/_git/app/pullrequest/4";
  expect(await forge.find()).toEqual({ ...found, url, body: "whole", checks: [{ name: "Build", state: "pending" }] });
  await forge.open("main", fields);
  await forge.edit(found, { ...fields, title: "-x", draft: false });
  await forge.merge(found, "squash");
  const common = "--organization=https://dev.azure.com/acme|--detect=false|--output=json";
  const branch = "--project=My Work|--repository=app|--source-branch=refs/heads/fix/#1";
  expect(ran.map(({ argv, input }) => [argv.join("|"), input])).toEqual(
    [
      [`list|${branch}|--status=all`],
      ["show|--id=4"],
      ["policy|list|--id=4"],
      [`create|${branch}|--target-branch=refs/heads/main|--title= @notes|--description=@-|--draft=true`, fields.body],
      ["update|--id=4|--title=-x|--description=@-|--draft=false", fields.body],
      ["update|--id=4|--status=completed|--squash=true"],
    ].map(([args, input]) => [`az|repos|pr|${args}|${common}`, input]),
  );
  await expect(forge.open("main", { ...fields, body: "x".repeat(4001) })).rejects.toThrow("at most 4,000");
});

test.for([
  ["ERROR: The command requires the extension azure-devops.", "az extension add --name azure-devops"],
  ["ERROR: you need to run the login command (az login if using AAD/MSA identity)", "You are not signed in"],
])("az: %s", async ([stderr, named]) => {
  const forge = await azure.connect(toolsWith(() => says("", stderr, false)).tools, target);
  await expect(forge.find()).rejects.toThrow(named);
});

test("Bitbucket: the credential is sent only to its API, and an edit keeps the reviewers", async () => {
  const pull = {
    id: 4,
    title: "T",
    state: "OPEN",
    links: { html: { href: found.url } },
    destination: { branch: { name: "main" } },
    source: { commit: { hash: "abc" }, repository: { full_name: "me/app" } },
  };
  const sent: [string, RequestInit][] = [];
  let status = 200;
  const { tools } = toolsWith(() => undefined, {
    credential: async (host) => (host === "api.bitbucket.org" ? { username: "me", password: "secret" } : undefined),
    async fetch(url, options) {
      sent.push([url as string, options!]);
      const values = (url as string).includes("statuses") ? [{ key: "ci", state: "STOPPED" }] : [pull];
      return Response.json(
        { ...pull, description: "whole", values, reviewers: [{ uuid: "{1}" }], error: { message: "Moved" } },
        { status },
      );
    },
  });
  const forge = await bitbucket.connect(tools, target);
  expect(await forge.find()).toEqual({ ...found, body: "whole", checks: [{ name: "ci", state: "cancelled" }] });
  expect(new URL(sent[0]![0]).searchParams.get("q")).toMatch(/^source\.branch\.name="fix\/#1" AND \(state="OPEN" OR/);
  await forge.open("main", fields);
  await forge.edit(found, fields);
  await forge.merge(found, "merge");
  const root = "https://api.bitbucket.org/2.0/repositories/acme/app";
  const worded = { title: "@notes", description: fields.body, draft: true };
  const source = { branch: { name: "fix/#1" }, repository: { full_name: "me/app" } };
  expect(sent.flatMap(([url, { method, body }]) => (body ? [[method, url, JSON.parse(body as string)]] : []))).toEqual([
    ["POST", `${root}/pullrequests`, { ...worded, source, destination: { branch: { name: "main" } } }],
    ["PUT", `${root}/pullrequests/4`, { ...worded, reviewers: [{ uuid: "{1}" }] }],
    ["POST", `${root}/pullrequests/4/merge`, { type: "pullrequest", merge_strategy: "merge_commit" }],
  ]);
  for (const [url, options] of sent) {
    expect(url.startsWith(`${root}/`)).toBe(true);
    expect(options).toMatchObject({ redirect: "manual", headers: { authorization: `Basic ${btoa("me:secret")}` } });
  }
  status = 302;
  await expect(forge.find()).rejects.toThrow("api.bitbucket.org: Moved");
  status = 401;
  await expect(forge.find()).rejects.toThrow("You are not signed in to api.bitbucket.org.");

  const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(1 << 20)) });
  const flooded = await bitbucket.connect({ ...tools, fetch: async () => new Response(endless) }, target);
  await expect(flooded.find()).rejects.toThrow("api.bitbucket.org answered with over 16 MB.");
});
