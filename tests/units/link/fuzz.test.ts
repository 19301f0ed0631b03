import { expect, test } from "vitest";
import { fuzz } from "../../stress/fuzz.ts";

test("corrupted frames, conditions and sessions are read or refused within a small heap", async () => {
  const someOfEach = expect.stringMatching(/^[1-9]\d*, [1-9]\d*$/);
  expect(Object.values(await fuzz(3000))).toEqual([someOfEach, someOfEach, someOfEach]);
});
