import { expect, test } from "vitest";
import { isOlder } from "../../../machines/versions.ts";

test("versions are ordered by semantic versioning", () => {
  const pre = ["alpha", "alpha.1", "alpha.beta", "beta", "beta.2", "beta.11", "rc.1"].map((name) => `1.0.0-${name}`);
  const versions = ["0.9.0", "0.170.0", ...pre, "1.0.0", "1.0.1-0", "2.1.350", "2.1.1000"];
  for (const [at, version] of versions.entries())
    expect(versions.filter((other) => isOlder(version, other))).toEqual(versions.slice(at + 1));
});

test.each(["1.0.0+build.5", "v1.0.0"])("%s is neither older nor newer than 1.0.0", (version) => {
  expect([isOlder(version, "1.0.0"), isOlder("1.0.0", version)]).toEqual([false, false]);
});
