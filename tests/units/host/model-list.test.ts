import { expect, test } from "vitest";
import { ModelCatalog } from "../../../actors/host/model-catalog.ts";
import { openStore } from "../../../actors/host/store/open.ts";
import { ManualClock } from "../../support/manual-clock.ts";

test("a model set-up that is changed and changed back ends with its own list, however late the other list arrives", async () => {
  let setUp = "with";
  const [asked, slow] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const models = {
    fingerprint: async () => setUp,
    async list() {
      const defaultModel = setUp;
      if (setUp === "without") await (asked.resolve(), slow.promise);
      return { models: [], modes: [], defaultModel };
    },
  };
  let published = 0;
  const world = { database: openStore(":memory:"), clock: new ManualClock() };
  const catalog = new ModelCatalog({ id: "pi", models } as never, world as never, () => published++);
  await catalog.refresh();
  setUp = "without";
  const overtaken = catalog.refresh();
  await asked.promise;
  setUp = "with";
  const latest = catalog.refresh();
  await Promise.resolve();
  slow.resolve();
  expect([(await overtaken).defaultModel, (await latest).defaultModel, published]).toEqual(["without", "with", 3]);
});
