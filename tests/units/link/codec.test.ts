import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { decode, encode, GREETING_LIMITS, LIMITS } from "../../../transports/codec.ts";

const SEEDED = { seed: 7, numRuns: 2000 };
const { value } = fc.letrec<{ value: unknown }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 5 },
    fc.constant(null),
    fc.boolean(),
    fc.maxSafeInteger(),
    fc.double({ noNaN: true }).filter((number) => !Object.is(number, -0)),
    fc.string({ unit: "binary", maxLength: 300 }),
    fc.array(tie("value"), { maxLength: 20 }),
    fc.dictionary(fc.stringMatching(/^[a-z]{0,8}$/), tie("value"), { maxKeys: 20, noNullPrototype: true }),
  ),
}));
const nested = (depth: number): Uint8Array => Uint8Array.from([...Array<number>(depth).fill(0x91), 1]);

test("values survive encoding and decoding, also several in one packet", async () => {
  await fc.assert(
    fc.property(fc.array(value, { maxLength: 3 }), (values) => {
      expect(decode(Buffer.concat(values.map(encode)))).toEqual(values);
    }),
    SEEDED,
  );
});

test("a value that is truncated anywhere is refused", async () => {
  const property = fc.property(value, fc.nat(), (given, at) => {
    const bytes = encode([given]);
    expect(() => decode(bytes.subarray(0, 1 + (at % (bytes.length - 1))))).toThrow("cut short");
  });
  await fc.assert(property, SEEDED);
});

test("any bytes are either decoded or refused, and the decoder keeps working", async () => {
  const damaged = fc.tuple(value, fc.nat(), fc.nat(255)).map(([given, at, byte]) => {
    const bytes = Uint8Array.from(encode(given));
    return bytes.with(at % bytes.length, byte);
  });
  const outcomeOf = (bytes: Uint8Array): unknown => {
    try {
      return decode(bytes);
    } catch (error) {
      return error;
    }
  };
  const property = fc.property(fc.oneof(fc.uint8Array({ maxLength: 200 }), damaged), (bytes) => {
    expect(outcomeOf(bytes)).toSatisfy((outcome) => Array.isArray(outcome) || outcome instanceof Refusal);
    expect(decode(encode({ still: "sound" }))).toEqual([{ still: "sound" }]);
  });
  await fc.assert(property, SEEDED);
});

test("an absent field stays absent, bytes stay bytes, and no key reaches a prototype", () => {
  expect(decode(encode({ kept: 1, absent: undefined }))).toStrictEqual([{ kept: 1 }]);
  expect([...(decode(encode(Uint8Array.of(1, 2)))[0] as Uint8Array)]).toEqual([1, 2]);
  expect(decode(encode(JSON.parse('{"__proto__":{"polluted":true}}')))[0]).not.toHaveProperty("polluted");
});

describe("the limits", () => {
  test("allow what is just within them", () => {
    expect(decode(nested(LIMITS.depth))).toHaveLength(1);
    expect(decode(new Uint8Array(LIMITS.values))).toHaveLength(LIMITS.values);
  });

  test.each([
    ["nested deeper than 32", nested(LIMITS.depth + 1)],
    ["more than 500000 values", new Uint8Array(LIMITS.values + 1).fill(0x80)],
    ["larger than", new Uint8Array(LIMITS.bytes + 1)],
    ["cut short", Uint8Array.of(0xdd, 0xff, 0xff, 0xff, 0xff)],
    ...[0xc1, 0xc7, 0xc8, 0xc9, 0xd4, 0xd5, 0xd6, 0xd7, 0xd8].map(
      (head) => ["extension", Uint8Array.of(0x91, head, 0, 0)] as const,
    ),
  ])("refuse a packet with the error “%s”", (reason, packet) => {
    expect(() => decode(packet)).toThrow(reason);
  });

  test("are tiny before a peer has signed in", () => {
    expect(() => decode(encode("x".repeat(5000)), GREETING_LIMITS)).toThrow("larger than 4096");
  });
});
