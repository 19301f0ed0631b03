import { describe, expect, test } from "vitest";
import { decode, encode, GREETING_LIMITS, LIMITS } from "../../../transports/codec.ts";
import { testLink, TOO_DEEP } from "../../support/frames.ts";
import { flush } from "../../support/manual-clock.ts";

const hex = (text: string) => Buffer.from(text.replaceAll(" ", ""), "hex");
const [KB, MB] = [1024, 1024 * 1024];

describe("the codec", () => {
  // The byte c1 is no value, so a wrong width shows as an error.
  test.each<[string, unknown, number]>([
    ["7f", 127, 1],
    ["e0", -32, 1],
    ["c0", null, 1],
    ["c3", true, 1],
    ["cc c1", 193, 1],
    ["d1 c1c1", -15_935, 1],
    ["cf 00000000c1c1c1c1", 0xc1c1c1c1, 1],
    ["a0", "", 1],
    [`bf ${"61".repeat(31)}`, "a".repeat(31), 1],
    [`da 0101 ${"61".repeat(257)}`, "a".repeat(257), 1],
    ["c4 02 c1c1", hex("c1c1"), 1],
    ["80", {}, 1],
    ["90", [], 1],
    ["92 01 02", [1, 2], 3],
    ["dc 0002 01 02", [1, 2], 3],
    ["dd 00000002 01 02", [1, 2], 3],
    ["82 a161 01 a162 02", { a: 1, b: 2 }, 5],
    ["de 0001 a161 01", { a: 1 }, 3],
    ["df 00000001 a161 01", { a: 1 }, 3],
    ["92 91 91 01 02", [[[1]], 2], 5],
  ])("reads %s, counts its values, and refuses it without its last byte", (bytes, value, values) => {
    const packet = hex(bytes);
    expect(decode(packet, { bytes: packet.length, depth: 3, values })).toEqual([value]);
    expect(() => decode(packet, { ...LIMITS, values: values - 1 })).toThrow(`holds more than ${values - 1} values`);
    expect(() => decode(hex(`91${bytes}`).subarray(0, -1))).toThrow("The message is cut short.");
  });

  test("measures depth by nesting, not by the number of lists", () => {
    const limits = { ...LIMITS, depth: 2 };
    expect(decode(hex("93 9101 9101 9190 9101"), limits)).toEqual([[[1], [1], [[]]], [1]]);
    expect(() => decode(hex("91 91 91 01"), limits)).toThrow("is nested deeper than 2");
  });

  test.each([
    ["d4 00 00", "uses a msgpack extension"],
    ["81 81a16101 01", "is not valid msgpack"],
    ["00".repeat(GREETING_LIMITS.bytes + 1), "is larger than 4096 bytes"],
  ])("refuses a bad packet as invalid (%#)", (bytes, why) => {
    const refusal = expect.objectContaining({ code: "invalid", message: `The message ${why}.` });
    expect(() => decode(hex(bytes), GREETING_LIMITS)).toThrow(refusal);
  });

  test("writes plain msgpack with the shortest headers, and leaves absent fields out", () => {
    expect(Buffer.from(encode({ a: [undefined], b: undefined }))).toEqual(hex("81 a161 91 c0"));
    expect(decode(new Uint8Array())).toEqual([]);
    expect(() => encode(TOO_DEEP)).toThrow("is nested deeper than 32");
  });
});

describe("a link", () => {
  const [PING, PONG] = [{ is: "ping" }, { is: "pong" }] as const;

  test("sends the frames of one tick in one packet, and later ones in the next", async () => {
    const { link, packets } = testLink();
    for (const frame of [PING, PONG]) link.post(frame);
    expect(packets).toEqual([]);
    await flush();
    link.post(PING);
    await flush();
    link.release();
    await flush();
    expect(packets.map((packet) => decode(packet))).toEqual([[PING, PONG], [PING]]);
  });

  test("fills a packet up to 64 KB, and never splits a frame", async () => {
    const { link, packets } = testLink();
    for (const size of [32 * KB, 32 * KB, 1, 100 * KB]) link.hold(new Uint8Array(size - 1), new Uint8Array(1));
    link.release();
    await flush();
    expect(packets.map(({ length }) => length)).toEqual([64 * KB, 1, 100 * KB]);
  });

  test("is congested with more than a megabyte unwritten, and says once when all of it has been written", async () => {
    const { link, drain } = testLink();
    const seen: unknown[] = [];
    link.whenDrained(() => seen.push("drained"));
    for (const size of [MB, 1]) {
      link.hold(new Uint8Array(size));
      seen.push(link.congested);
    }
    link.release();
    await flush();
    drain(1);
    seen.push(link.congested);
    drain();
    link.post(PING);
    await flush();
    drain();
    expect(seen).toEqual([false, true, false, "drained"]);
  });

  test("closes on a peer that leaves twice the largest frame unread", () => {
    const { link, closings } = testLink();
    // Only the lengths count, and real bytes would take 64 MB.
    const { Uint8Array: real } = globalThis;
    globalThis.Uint8Array = class {
      set() {}
    } as never;
    try {
      for (const length of [2 * LIMITS.bytes, 1]) link.hold({ length } as Uint8Array);
      expect(closings).toEqual([]);
      link.hold({ length: 1 } as Uint8Array);
    } finally {
      globalThis.Uint8Array = real;
    }
    expect(closings).toEqual(["channel", "The peer stopped reading."]);
  });

  test("sends what it holds as it closes, closes once, and then does nothing more", async () => {
    const { link, packets, closings, sent, drain } = testLink();
    link.post(PING);
    link.whenDrained(() => closings.push("drained"));
    link.close();
    expect(packets).toHaveLength(1);
    link.close("again");
    link.post({ is: "reply", id: "late", value: TOO_DEEP });
    link.hold(encode(PONG));
    drain();
    expect([await sent(), closings]).toEqual([[PING], ["channel", undefined]]);
  });

  test("closes when its channel does", () => {
    const { closings, hangUp } = testLink();
    hangUp();
    expect(closings).toEqual(["channel", undefined]);
  });

  test("delivers none of a packet that has an invalid frame, and closes with the reason", () => {
    const heard: unknown[] = [];
    const { arrive, closings } = testLink((frame) => heard.push(frame));
    arrive(PING, { is: "nonsense" });
    expect([heard, closings]).toEqual([[], ["channel", expect.stringMatching(/^Invalid frame/)]]);
  });

  test("delivers no frame after the one that closed it", () => {
    const heard: unknown[] = [];
    const { arrive, link } = testLink((frame) => (heard.push(frame), frame.is === "pong" && link.close()));
    arrive(PING, PONG, PING);
    expect(heard).toEqual([PING, PONG]);
  });
});
