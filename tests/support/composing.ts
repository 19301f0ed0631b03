import { createHash } from "node:crypto";
import { crc32, deflateSync } from "node:zlib";
import type { Locator } from "playwright-core";
import { expect } from "vitest";
import { plainText } from "../../machines/client/composer/chips.ts";
import type { TauPage } from "./browser.ts";

export interface GivenFile {
  readonly name: string;
  readonly mimeType: string;
  readonly buffer: Buffer;
}

export const textFile = (name: string, text: string, mimeType = "text/plain"): GivenFile => ({
  name,
  mimeType,
  buffer: Buffer.from(text),
});

function pngChunk(type: string, data: Buffer): Buffer {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

/** A grey PNG. With `noisy` it cannot be compressed. */
export function png(name: string, width: number, height: number, noisy = false): GivenFile {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const row = Buffer.alloc(width + 1, 128);
  const pixels = noisy
    ? createHash("shake128", { outputLength: row.length * height }).digest()
    : Buffer.alloc(row.length * height, row);
  // Each row starts with the number of its filter.
  for (let at = 0; at < pixels.length; at += row.length) pixels[at] = 0;
  const buffer = Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    pngChunk("IHDR", header),
    pngChunk("IDAT", deflateSync(pixels)),
    pngChunk("IEND", Buffer.alloc(0)),
  ]);
  return { name, mimeType: "image/png", buffer };
}

/** `andEnter` presses Enter in the same task, before any of the files can have been read. */
export function hand(
  { composer }: TauPage,
  how: "paste" | "drop",
  files: GivenFile[],
  andEnter = false,
): Promise<void> {
  const given = files.map(({ name, mimeType, buffer }) => ({
    name,
    type: mimeType,
    base64: buffer.toString("base64"),
  }));
  return composer.evaluate(
    (field, task) => {
      const data = new DataTransfer();
      for (const { name, type, base64 } of task.given)
        data.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type }));
      const init = { bubbles: true, cancelable: true };
      field.dispatchEvent(
        task.how === "paste"
          ? new ClipboardEvent("paste", { ...init, clipboardData: data })
          : new DragEvent("drop", { ...init, dataTransfer: data }),
      );
      if (task.andEnter) field.dispatchEvent(new KeyboardEvent("keydown", { ...init, key: "Enter" }));
    },
    { how, given, andEnter },
  );
}

/** Waits until the composer reads so, with each chip as its label in brackets. */
export function draftIs({ composer }: TauPage, text: string): Promise<void> {
  return expect.poll(async () => plainText(await composer.inputValue())).toBe(text);
}

export async function more(tau: TauPage, ...entries: (string | RegExp)[]): Promise<void> {
  // The catalog's controls push the button aside, and an open menu with it, from under the pointer.
  await tau.button(/^Model: (?!Model$)[^/]+$/).waitFor();
  await tau.button("More").click();
  await tau.choose(...entries);
}

export async function press({ composer }: TauPage, ...keys: string[]): Promise<void> {
  for (const key of keys) await composer.press(key);
}

export const option = ({ page }: TauPage, name: string | RegExp): Locator => page.getByRole("option", { name });

/** Sends a prompt, and waits for the scripted model's echo and the turn's end. */
export async function exchange(tau: TauPage, prompt: string): Promise<void> {
  await tau.say(prompt);
  await tau.shows(`You said: ${prompt}`);
  await tau.settled();
}

/** Sets a preference from the palette, by a key that no editing mode takes. */
export async function prefer(tau: TauPage, ...steps: string[]): Promise<void> {
  await tau.press("F1");
  await tau.pick(...steps);
  await tau.page.getByRole("dialog", { name: "Command palette" }).waitFor({ state: "detached" });
}

/** Takes a model in the picker, and keeps the thinking level. */
export async function chooseModel(tau: TauPage, name: string): Promise<void> {
  await tau.button(/^Model:/).click();
  await tau.page.getByRole("option", { name }).click();
  await tau.page.getByRole("option", { name: /^Medium/ }).click();
}
