import { expect, test } from "vitest";
import { packaging } from "../../../.config/electron-builder.ts";
import { validate } from "../../../.scripts/electron-builder.ts";

test("electron-builder's schema accepts the settings, and would reject a wrong one", async () => {
  const whole = packaging({
    feed: "https://example.invalid/tau",
    homepage: "https://example.invalid",
    maintainer: "Test <test@example.invalid>",
  });
  for (const settings of [packaging({}), whole])
    await expect(validate(JSON.parse(JSON.stringify(settings)))).resolves.toBeUndefined();
  await expect(validate({ ...whole, electronFuses: { runsAsNode: true } })).rejects.toThrow("electronFuses");
  await expect(validate({ ...whole, toolsets: { appimage: "9.9.9" } })).rejects.toThrow("appimage");
  // Only the legacy toolset needs libfuse2, and starts the app with --no-sandbox.
  expect(whole.toolsets).toEqual({ appimage: expect.not.stringMatching(/^0\./) });
  expect(packaging({}).publish).toBeNull();
  expect(() => packaging({ feed: "http://example.invalid" })).toThrow("no https address");
});
