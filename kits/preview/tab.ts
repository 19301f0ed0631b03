import { setTimeout as sleep } from "node:timers/promises";
import type { CDPSession, Dialog, Page } from "playwright-core";
import type { ConsoleLog } from "./console-log.ts";
import { logUnlessGone } from "./failures.ts";
import type { Status } from "./protocol.ts";
import { Screencast } from "./screencast.ts";
import { UserRequests } from "./user-requests.ts";

const MAX_TEXT_LENGTH = 2000;
const RESPONSE_DEADLINE_MS = 5000;
/** The schemes that a page may navigate to by itself. Chromium blocks the rest, and this is a second defence. */
const ORDINARY = /^((https?|blob|chrome-error):|about:(blank|srcdoc)|$)/;

export interface TabOwner {
  readonly log: ConsoleLog;
  changed(): void;
  /** Returns why the proxy refused or failed that address. */
  failureAt(url: string): string | undefined;
}

/** One page or pop-up, and what the panel shows of it. */
export class Tab {
  readonly page: Page;
  readonly cast: Screencast;
  readonly requests = new UserRequests(() => this.#owner.changed());
  dialog: Dialog | undefined;
  problem: string | undefined;
  readonly #cdp: CDPSession;
  readonly #owner: TabOwner;
  #facts: Pick<Status, "url" | "title" | "loading" | "canGoBack" | "canGoForward"> = {};

  constructor(page: Page, cdp: CDPSession, owner: TabOwner) {
    this.page = page;
    this.#cdp = cdp;
    this.#owner = owner;
    this.cast = new Screencast(cdp);
    page.on("close", () => this.cast.wake());
    page.on(
      "filechooser",
      (chooser) => void this.requests.askForFiles(chooser).catch(logUnlessGone("Preview could not give a page files")),
    );
    page.on("domcontentloaded", () => void this.refresh());
    page.on("framenavigated", (frame) => {
      if (frame !== page.mainFrame()) return;
      if (!ORDINARY.test(frame.url())) return void page.close().catch(logUnlessGone("Preview could not close a page"));
      if (!frame.url().startsWith("chrome-error:")) this.problem = undefined;
      void this.refresh();
    });
    page.on("requestfailed", (request) => {
      const error = request.failure()?.errorText ?? "";
      if (error === "net::ERR_ABORTED" || !request.isNavigationRequest() || request.frame() !== page.mainFrame())
        return;
      this.problem = owner.failureAt(request.url()) ?? `The page did not load: ${error.replace("net::", "")}.`;
      owner.changed();
    });
  }

  get status(): Partial<Status> {
    const { dialog, problem } = this;
    const cut = (text: string): string => text.slice(0, MAX_TEXT_LENGTH).toWellFormed();
    return {
      ...this.#facts,
      problem,
      request: this.requests.current,
      dialog: dialog && { kind: dialog.type(), message: cut(dialog.message()), given: cut(dialog.defaultValue()) },
    };
  }

  async follow(): Promise<void> {
    void this.refresh();
    const { targetInfo } = await this.#cdp.send("Target.getTargetInfo");
    const noting =
      (loading: boolean) =>
      ({ frameId }: { frameId: string }): void => {
        if (frameId !== targetInfo.targetId) return;
        this.#facts.loading = loading;
        void this.refresh();
      };
    this.#cdp.on("Page.frameStartedLoading", noting(true)).on("Page.frameStoppedLoading", noting(false));
    // Unlike Playwright's event, this one is not sent when only the address changes.
    this.#cdp.on("Page.frameNavigated", ({ frame }) => frame.parentId ?? this.requests.decline());
    this.#cdp.on("Page.javascriptDialogClosed", () => {
      this.dialog = undefined;
      this.#owner.changed();
    });
    // It waits for a page that has opened a dialog.
    this.#cdp.send("Page.enable").catch(logUnlessGone("Preview could not follow a page's loading"));
  }

  /** From the history, which also knows the address of a page that has failed. */
  async refresh(): Promise<void> {
    const history = await this.#cdp
      .send("Page.getNavigationHistory")
      .catch(logUnlessGone("Preview could not read a page's history"));
    if (history) {
      const { entries, currentIndex: at } = history;
      const { url, title } = entries[at] ?? {};
      this.#facts = {
        ...this.#facts,
        url: url === "about:blank" ? undefined : url?.slice(0, 32_000),
        title: title?.slice(0, MAX_TEXT_LENGTH).toWellFormed(),
        canGoBack: at > 0 && entries[at - 1]?.url !== "about:blank",
        canGoForward: at < entries.length - 1,
      };
    }
    this.#owner.changed();
  }

  /** Whether a script of the page does not return. */
  async hangs(): Promise<boolean> {
    // An error is an answer too.
    const answered = Promise.allSettled([this.page.evaluate("0")]);
    return (await Promise.race([answered, sleep(RESPONSE_DEADLINE_MS, "late")])) === "late" && !this.dialog;
  }

  async answer(accept: boolean, text?: string): Promise<void> {
    const { dialog } = this;
    this.dialog = undefined;
    this.#owner.changed();
    await (accept ? dialog?.accept(text) : dialog?.dismiss())?.catch(
      logUnlessGone("Preview could not answer a dialog", /No dialog is showing|already handled/),
    );
  }
}
