import { expect, test } from "vitest";
import type { Found } from "../../../kits/requests/forge.ts";
import { checksOf } from "../../../kits/requests/github-checks.ts";
import { discussionOn } from "../../../kits/requests/gitlab-discussion.ts";
import { allPages, replyIn, Traffic } from "../../../kits/requests/http.ts";
import type { Comment } from "../../../kits/requests/protocol.ts";
import { presented } from "../../../kits/requests/request.ts";
import { approves, obstacleOf, remembered, type Standing, verdictsIn } from "../../../kits/requests/watch-readiness.ts";
import { DEFAULT_SETTINGS, pauseMs } from "../../../kits/requests/watch-settings.ts";

const found: Found = {
  number: 4,
  url: "https://code.example/4",
  title: "",
  body: "",
  state: "open",
  base: "main",
  head: "abc",
  checks: [],
};
const answer =
  (head: string, body = "") =>
  async () =>
    replyIn(`HTTP/2.0 ${head.replaceAll("|", "\r\n")}\r\n\r\n${body}`)!;

/** Each run is its conclusion, its workflow and its event, oldest first. All have the same name. */
test.for([
  ["a later run replaces a failed one", ["failure 1 push", "success 1 push"], "passed"],
  ["a later run replaces a cancelled one", ["cancelled 1 push", "pending 1 push"], "pending"],
  ["another workflow's run replaces nothing", ["failure 1 push", "success 2 push"], "failed"],
  ["another event's run replaces nothing", ["failure 1 push", "success 1 pull_request"], "failed"],
  ["a cancelled run has neither failed nor passed", ["cancelled 1 push", "success 2 push"], "cancelled"],
] as const)("GitHub's checks: %s", async ([, runs, verdict]) => {
  const parts = runs.map((run, id) => ({ id, words: run.split(" ") })).toReversed();
  const lists = {
    statuses: [],
    check_runs: parts.map(({ id, words }) => ({
      id,
      name: "test",
      conclusion: words[0],
      check_suite: { id },
      app: { slug: "github-actions" },
    })),
    workflow_runs: parts.map(({ id, words }) => ({
      check_suite_id: id,
      workflow_id: Number(words[1]),
      event: words[2],
    })),
  };
  const checks = await checksOf(async () => JSON.stringify(lists), "repos/acme/app", "abc");
  expect(presented({ ...found, checks }, "#").verdict).toBe(verdict);
});

test("an answer's ETag is sent with the next call, and a 304 gives that answer again", async () => {
  const traffic = new Traffic();
  await traffic.call("a", "GET", "/x", answer('200 OK|Etag: W/"1"', "one\n\ntwo"));
  const sent: unknown[] = [];
  const again = (host: string) =>
    traffic.call(host, "GET", "/x", (etag) => (sent.push(etag), answer("304 Not Modified")()));
  expect(await again("a")).toMatchObject({ status: 200, body: "one\n\ntwo" });
  await again("b");
  expect(sent).toEqual(['W/"1"', undefined]);
});

test.for([
  ["429 Too Many Requests|Retry-After: 120", 120_000],
  ["403 Forbidden|X-Ratelimit-Limit: 5000|X-Ratelimit-Remaining: 0|X-Ratelimit-Reset: 900", 900_000],
  ["429 Too Many Requests", 60_000],
] as const)("after %s, nothing is sent until the limit has passed", async ([head, ms]) => {
  let now = 0;
  const traffic = new Traffic(() => now);
  await expect(traffic.call("a", "GET", "/x", answer(head))).rejects.toThrow("The rate limit of a is used up.");
  now = ms - 1;
  await expect(traffic.call("a", "GET", "/y", () => expect.unreachable())).rejects.toThrow("rate limit");
  now = ms;
  expect((await traffic.call("a", "GET", "/y", answer("200 OK"))).status).toBe(200);
});

test("polling leaves the last tenth of a rate limit to the user, and slows down to five minutes", async () => {
  const traffic = new Traffic(() => 0);
  const left = (count: number) =>
    answer(`200 OK|RateLimit-Limit: 100|RateLimit-Remaining: ${count}|RateLimit-Reset: 50`);
  await traffic.call("a", "GET", "/x", left(10));
  await traffic.call("a", "GET", "/x", answer("403 Forbidden"));
  expect(traffic.pauseMs("a")).toBe(0);
  await traffic.call("a", "GET", "/x", left(9));
  expect([traffic.pauseMs("a"), (await traffic.call("a", "GET", "/x", left(8))).status]).toEqual([50_000, 200]);
  expect([0, 1, 5000].map((times) => pauseMs(DEFAULT_SETTINGS, times))).toEqual([15_000, 22_500, 300_000]);
});

test("a list without end is refused, and not taken for complete", async () => {
  await expect(allPages(2, async () => [1, 2])).rejects.toThrow("at most 80");
});

/** Each is a reviewer, a verdict, and perhaps the commit that it is about. */
const reviews = (...given: string[]) => {
  const parts = given.map((one) => one.split(" "));
  return {
    verdicts: verdictsIn(parts.map(([author, verdict, commit]) => ({ author, verdict, commit, at: 2 }) as Comment)),
  };
};
const checked = (state: string) => ({ found: { ...found, checks: [{ name: "ci", state }] } });

test.for([
  [{}, undefined],
  [checked("skipped"), undefined],
  [reviews("ann changes", "ann approved"), undefined],
  [reviews("ann changes", "ann dismissed"), "#4 waits for approval"],
  [reviews("ann approved abc"), undefined],
  [reviews("ann approved older"), "#4 waits for approval"],
  [reviews("ann approved older", "bob approved abc"), undefined],
  [{ unverified: [{ at: 1 }] }, "review"],
  [{ unverified: [{ at: 1 }], ...reviews("ann approved") }, undefined],
  [{ unverified: [{ at: 3 }], ...reviews("ann approved") }, "review"],
  [{ unverified: [{ at: 1, verdict: "changes" }], ...reviews("ann approved") }, "review"],
  [{ hadChecks: true }, "#4 waits for checks"],
  [{ hadChecks: true, isOverdue: true }, "check"],
  [{ ...checked("passed"), hadChecks: true, failedChecks: ["ci"], isOverdue: true }, undefined],
  [{ ...checked("passed"), failedChecks: ["ci", "tests"] }, "#4 waits for checks"],
  [reviews("ann changes", "ann asked", "bob approved"), "#4 waits for approval"],
  [{ wasReviewAsked: true }, "#4 waits for approval"],
  [{ wasReviewAsked: true, ...reviews("ann approved") }, undefined],
  [{ isFresh: true }, "#4 waits for checks"],
  [checked("pending"), "#4 waits for checks"],
  [checked("cancelled"), "check"],
  [checked("failed"), "check"],
  [{ conflicts: true }, "conflict"],
  [{ unanswered: true }, "review"],
  [{ found: { ...found, state: "draft" } }, "#4 is a draft"],
  [{ found: { ...found, obstacle: "blocked" } }, "#4 cannot be merged yet"],
] as const)("what keeps a request from being merged: %$", ([more, expected]) => {
  const note = obstacleOf({ label: "#4", found, verdicts: [], unverified: [], failedChecks: [], ...more } as Standing);
  expect(note?.reason ?? note?.label).toBe(expected);
});

test("checks and requests for a review are remembered after the forge has dropped them", () => {
  const checks = [{ name: "ci", state: "failed" as const }];
  const first = remembered(undefined, { ...found, checks, hasReviewers: true }, []);
  expect(remembered(first, found, [])).toEqual({ hadChecks: true, failedChecks: ["ci"], wasReviewAsked: true });
});

test.for([
  [["approved this merge request"], true],
  [["approved this merge request", "added 1 commit"], false],
  [["approved this merge request", "added 2 commits", "approved this merge request"], true],
] as const)("on GitLab, an approval after %j counts: %s", async ([history, counts]) => {
  const user = { id: 1, username: "ann" };
  const notes = history.map((body, at) => ({ id: at + 1, author: user, body, created_at: "", system: true }));
  const answers = { discussions: [{ id: "a", notes }], approvals: { approved_by: [{ user }] }, reviewers: [] };
  const api = async (_: string, path: string) => JSON.stringify(answers[/\/4\/(\w+)/.exec(path)![1]!]);
  const [approval] = await discussionOn(api, "projects/7").comments(4);
  expect(approves(approval!, found)).toBe(counts);
});
