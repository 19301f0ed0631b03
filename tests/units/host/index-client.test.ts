import { expect, test } from "vitest";
import { IndexClient } from "../../../actors/host/index-client.ts";
import { flush, ManualClock } from "../../support/manual-clock.ts";

test("a scan reports an indexer that cannot start, but not a host that has quit", async () => {
  const index = new IndexClient({ clock: new ManualClock(), script: "not a path" } as never);
  const failures: unknown[] = [];
  index.scan((error) => failures.push(error));
  await flush();
  expect(failures).toHaveLength(1);
  await index.stop();
  index.scan((error) => failures.push(error));
  await flush();
  expect(failures).toHaveLength(1);
});
