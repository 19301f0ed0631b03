import { Packr } from "msgpackr/pack";
import { Unpackr } from "msgpackr/unpack";
import { Refusal } from "../machines/protocol/refusal.ts";

export interface Limits {
  readonly bytes: number;
  readonly depth: number;
  /** Values of any kind. An empty map is one byte on the wire and 85 in memory. */
  readonly values: number;
}

export const LIMITS: Limits = { bytes: 32 * 1024 * 1024, depth: 32, values: 500_000 };
/** Before a peer has signed in, it only needs to send a hello. */
export const GREETING_LIMITS: Limits = { bytes: 4096, depth: 4, values: 64 };

// msgpackr's types lack `skipValues`, without which an absent field would travel as an extension.
const packing = { useRecords: false, variableMapSize: true, skipValues: [undefined], encodeUndefinedAsNil: true };
const packr = new Packr(packing);
// Without the explicit `structuredClone: false`, a small frame can hang the decoder.
const unpackr = new Unpackr({ useRecords: false, mapsAsObjects: true, structuredClone: false, int64AsType: "number" });

/** Bytes that follow the head byte of nil, the booleans and the numbers. */
const SCALAR_WIDTHS: Record<number, number> = {
  0xc0: 0,
  0xc2: 0,
  0xc3: 0,
  0xca: 4,
  0xcb: 8,
  0xcc: 1,
  0xcd: 2,
  0xce: 4,
  0xcf: 8,
  0xd0: 1,
  0xd1: 2,
  0xd2: 4,
  0xd3: 8,
};
/** Width of the length field of binaries and strings. */
const LENGTH_WIDTHS: Record<number, number> = { 0xc4: 1, 0xc5: 2, 0xc6: 4, 0xd9: 1, 0xda: 2, 0xdb: 4 };

function refuse(why: string): never {
  throw new Refusal("invalid", `The message ${why}.`);
}

/** Walks the bytes without building anything, because the decoder itself has no limits and runs extension types. */
function checkLimits(bytes: Uint8Array, limits: Limits): void {
  if (bytes.length > limits.bytes) refuse(`is larger than ${limits.bytes} bytes`);
  const unfinished: number[] = [];
  let at = 0;
  let values = 0;
  const readLength = (width: number): number => {
    let length = 0;
    for (const end = at + width; at < end; at++) length = length * 256 + (bytes[at] ?? refuse("is cut short"));
    return length;
  };

  while (at < bytes.length || unfinished.length > 0) {
    if (++values > limits.values) refuse(`holds more than ${limits.values} values`);
    const head = readLength(1);
    let children = 0;
    let skipped = 0;
    if (head < 0x80 || head >= 0xe0) skipped = 0;
    else if (head < 0x90) children = (head & 0x0f) * 2;
    else if (head < 0xa0) children = head & 0x0f;
    else if (head < 0xc0) skipped = head & 0x1f;
    else if (head >= 0xdc) children = readLength(head % 2 ? 4 : 2) * (head >= 0xde ? 2 : 1);
    else skipped = SCALAR_WIDTHS[head] ?? readLength(LENGTH_WIDTHS[head] ?? refuse("uses a msgpack extension"));
    at += skipped;

    if (unfinished.length > 0) unfinished.push((unfinished.pop() ?? 0) - 1);
    if (children > 0 && unfinished.push(children) > limits.depth) refuse(`is nested deeper than ${limits.depth}`);
    while (unfinished.at(-1) === 0) unfinished.pop();
  }
  if (at > bytes.length) refuse("is cut short");
}

/** Refuses a value that the other end would refuse, so that the sender gets the error and the link stays up. */
export function encode(value: unknown): Uint8Array {
  const bytes = packr.pack(value);
  checkLimits(bytes, LIMITS);
  return bytes;
}

/** A packet is any number of msgpack values, end to end. */
export function decode(packet: Uint8Array, limits: Limits = LIMITS): unknown[] {
  checkLimits(packet, limits);
  if (packet.length === 0) return [];
  try {
    return unpackr.unpackMultiple(packet);
  } catch {
    return refuse("is not valid msgpack");
  }
}
