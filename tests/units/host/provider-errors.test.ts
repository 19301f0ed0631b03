import { expect, test } from "vitest";
import { readableError } from "../../../machines/host/provider-errors.ts";

const nested = JSON.stringify({ error: { message: "Context is\n too long" } });

test.each([
  [
    '529 {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"},"request_id":"r1"}',
    "The provider is overloaded or unavailable (529): Overloaded.",
  ],
  [
    'API Error: 401 {"error":{"message":"Invalid key."}}',
    "The provider did not accept the sign-in or key (401): Invalid key.",
  ],
  [
    'unexpected status 404 Not Found: {"detail":"No such model"}, url: http://localhost/v1',
    "The provider refused the request (404): No such model.",
  ],
  [
    `400 ${JSON.stringify({ message: "Provider returned error", metadata: { raw: nested } })}`,
    "The provider refused the request (400): Context is too long.",
  ],
  ["502 <html><title>Bad Gateway</title><body>nginx</body></html>", "The provider had an error (502): Bad Gateway."],
  ['Internal error: [{"error":{"message":"Try later"}}]', "Internal error: Try later."],
  ['{"code":7}', "The provider reported an error."],
  ["429 Slow down", "The provider is limiting requests (429): Slow down."],
])("%s becomes a sentence, and is kept", (raw, text) => {
  expect(readableError(raw)).toEqual({ text, raw });
});

test.each([
  "Connection error.",
  "Expected { or } here",
  'The setting {"a":1} is wrong.',
  "4000 tokens are too many",
  "",
])("%j stays as it is", (text) => expect(readableError(text)).toEqual({ text }));
