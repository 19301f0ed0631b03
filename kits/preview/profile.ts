import { mkdir, readFile, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { BrowserContext } from "playwright-core";
import writeFileAtomic from "write-file-atomic";
import { printOnce } from "../common/host-api.ts";
import { logUnlessGone } from "./failures.ts";

/** The time for the answer to a sign-in to arrive. */
const QUIET_MS = 2000;
const LAST_SAVE_DEADLINE_MS = 5000;

type Profile = Awaited<ReturnType<BrowserContext["storageState"]>>;

export function readProfile(file: string): Promise<Profile | undefined> {
  return readFile(file, "utf8")
    .then((text) => JSON.parse(text) as Profile)
    .catch((error: unknown) => {
      const { code = "It is not valid JSON." } = error as NodeJS.ErrnoException;
      // A syntax error's message would quote the cookies.
      if (code !== "ENOENT") printOnce("Preview could not read a page's cookies and storage", code);
      return undefined;
    });
}

/** Saves a page's cookies and local storage as it is used, since a host that stops or a browser that dies gives no notice. */
export class ProfileKeeper implements AsyncDisposable {
  readonly #context: BrowserContext;
  readonly #file: string;
  #timer: NodeJS.Timeout | undefined;
  readonly #saves = pLimit(1);
  #isClosing = false;

  constructor(context: BrowserContext, file: string) {
    this.#context = context;
    this.#file = file;
  }

  saveSoon(): void {
    clearTimeout(this.#timer);
    if (!this.#isClosing) this.#timer = setTimeout(() => void this.#save(), QUIET_MS);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosing = true;
    clearTimeout(this.#timer);
    // A page that hangs would not say what it has stored.
    const closing = Promise.all(this.#context.pages().map((page) => page.close()));
    await Promise.race([closing.then(() => this.#save()), sleep(LAST_SAVE_DEADLINE_MS)]);
  }

  /** One at a time, so that the newest is the last to be written. A failure leaves the file as it was. */
  #save(): Promise<void> {
    return this.#saves(() => this.#write()).catch(logUnlessGone("Preview could not save a page's cookies and storage"));
  }

  async #write(): Promise<void> {
    const profile = await this.#context.storageState();
    if (profile.cookies.length + profile.origins.length === 0) return rm(this.#file, { force: true });
    await mkdir(dirname(this.#file), { recursive: true });
    await writeFileAtomic(this.#file, JSON.stringify(profile), { mode: 0o600 });
  }
}
