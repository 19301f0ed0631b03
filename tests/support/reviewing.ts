// Steps in the Review panel. Each returns once its effect shows.
import type { Locator } from "playwright-core";
import type { TauPage } from "./browser.ts";

export const changesIn = ({ page }: TauPage): Locator => page.getByRole("region", { name: "Changes", exact: true });

export async function openReview(tau: TauPage, scope: "Turn" | "Working tree" | "Branch" = "Working tree") {
  await tau.tool("Review");
  await tau.page.getByRole("group", { name: "Scope" }).getByRole("button", { name: scope }).click();
  await tau.page.locator(".review[aria-busy=false]").waitFor();
}

/** `code` is part of the line's text. The first line that has it takes the comment. */
export async function commentOn(tau: TauPage, code: string, text: string) {
  await changesIn(tau).locator(".review-line", { hasText: code }).first().getByRole("button").click();
  await changesIn(tau).locator("textarea:focus").fill(text);
}

export async function sendComments(tau: TauPage) {
  const send = tau.button(/^Send \d+ comments?$/);
  await send.click();
  await send.waitFor({ state: "detached" });
}

/** The prompt starts with "Please address this review comment." and ends with `text`. */
export async function commentAndSend(tau: TauPage, code: string, text: string) {
  await commentOn(tau, code, text);
  await sendComments(tau);
}

/** Git needs a `user.name` and a `user.email`. */
export async function commit(tau: TauPage, message: string) {
  await tau.button("Commit…").click();
  const dialog = tau.page.getByRole("dialog", { name: "Commit", exact: true });
  await dialog.getByLabel("Commit message").fill(message);
  await dialog.getByRole("button", { name: /^Commit( all)?$/ }).click();
  await dialog.waitFor({ state: "detached" });
}

export async function push(tau: TauPage) {
  await tau.button("Push").click();
  await tau.says(/^Pushed to /);
}
