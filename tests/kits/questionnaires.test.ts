import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { journey } from "../support/journey.ts";
import { use } from "../support/kits.ts";

journey(
  "Questionnaires: the user can pick one option, pick several and add text, type an answer, or dismiss",
  async ({ box, visit }) => {
    const options = (...labels: string[]) => labels.map((label) => ({ label, description: `About ${label}` }));
    const questions = [
      { question: "Which store?", options: options("SQLite", "Postgres") },
      { question: "Which systems?", options: options("Linux", "macOS", "Windows"), multiple: true },
      { question: "Which licence?", options: options("MIT") },
      { question: "Anything else?" },
      { question: "Never asked?" },
    ];
    const tau = await visit(undefined, STILL);
    const card = tau.page.getByRole("region", { name: "Question" });
    await tau.say(use("ask_questions", { questions }));
    await card.getByText("1 of 5").waitFor();
    await card.getByRole("button", { name: /^Postgres/ }).click();
    await card.getByText("Select all that apply").waitFor();
    for (const name of [/^Windows/, /^Linux/]) await card.getByRole("checkbox", { name }).click();
    await tau.page.reload();
    await card.getByRole("checkbox", { name: /^Linux/, checked: true }).waitFor();
    await audit(tau, "Select all that apply");
    await tau.say("and BSD");
    await card.getByText("Which licence?").waitFor();
    await card.getByText("Or type an answer below").waitFor();
    // A second Enter or click, which lands just as the next question appears, does not answer that one.
    await tau.composer.evaluate((field) =>
      new MutationObserver((_, observer) => {
        const next = document.querySelector(".question");
        if (!next?.textContent.includes("Anything else?")) return;
        observer.disconnect();
        field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
        next.querySelector<HTMLElement>(".dialog-actions button")!.click();
      }).observe(document.body, { childList: true, subtree: true }),
    );
    await tau.say("Apache");
    await card.getByText("Nothing was sent, because this had only just appeared.").waitFor();
    await tau.button("Dismiss the question").click();
    await tau.settled();
    expect(box.model.requests.at(-1)!.results[0]!.split("\n\n")).toEqual([
      "Which store?\nPostgres",
      "Which systems?\nLinux; Windows; and BSD",
      "Which licence?\nApache",
      "Anything else?\nThe user dismissed this question, and any after it.",
    ]);
  },
);
