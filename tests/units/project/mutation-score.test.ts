import { expect, test } from "vitest";
import { complaintsAbout, scoreOf } from "../../mutation/score.ts";

function scoreWith(...statuses: string[]) {
  const location = { start: { line: 2, column: 5 }, end: { line: 2, column: 9 } };
  const mutants = statuses.map((status) => ({ status, replacement: "false", location }));
  return scoreOf({ files: { "folder/a.ts": { source: "first();\nif (open) close();", mutants } } });
}

test("a mutant that no test reaches counts as a survivor, and one that breaks the run is not counted", () => {
  const score = scoreWith("Killed", "Timeout", "Survived", "NoCoverage", "RuntimeError");
  expect(score).toMatchObject({ caught: 2, broken: 1, percent: 50, survivors: { length: 2 } });
});

test.each([
  [17, ["a.ts: if (open)"], []],
  [16, ["a.ts: if (open)"], ["Fewer than 85% of the mutants were caught."]],
  [17, ["a.ts: if (open)", "a.ts: first()"], ["Listed, but nothing survived there: a.ts: first()"]],
  [17, [], Array(3).fill("Survived, and is not listed: folder/a.ts:2: open → false")],
])("with %i mutants caught, 3 survivors and the places %j, the run complains of %j", (caught, places, complaints) => {
  const score = scoreWith(...Array(caught).fill("Killed"), ...Array(3).fill("Survived"));
  expect(complaintsAbout(score, { "A reason.": places })).toEqual(complaints);
});
