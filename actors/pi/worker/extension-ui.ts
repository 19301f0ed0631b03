import { basename } from "node:path";
import { format, stripVTControlCharacters } from "node:util";
import type { EventBus, ExtensionUIContext, Theme } from "@earendil-works/pi-coding-agent";
import { MAX_PROMPT_LENGTH, titleOf } from "../../../machines/protocol/prompt.ts";
import type { Answer } from "../../../machines/protocol/question.ts";
import type { Questions } from "./questions.ts";
import type { Reporter } from "./reporter.ts";
import { pi } from "./sdk.ts";
import { withoutMcpDetails } from "./secrets.ts";

/** Extensions are not type-checked, and the host ends a worker whose report does not fit its schema. */
const asString = (value: unknown): string => format("%s", value ?? "");
const plain = (value: unknown): string => stripVTControlCharacters(asString(value));
const ignore = (): undefined => undefined;
const asText = (answer: Answer): string | undefined => (typeof answer === "string" ? answer : undefined);

/** Pi keeps its theme on a global symbol and exports no getter. Extensions colour their text with it. */
function currentTheme(): Theme {
  const key = Symbol.for("@earendil-works/pi-coding-agent:theme");
  if (!Reflect.has(globalThis, key)) pi.initTheme("dark");
  return Reflect.get(globalThis, key) as Theme;
}

/** What Pi's extensions get as `ctx.ui`. Dialogs become questions; status lines and widgets go out as `tau:ui` events. */
export function extensionUi(
  questions: Questions,
  reporter: Reporter,
  bus: EventBus,
  extensions: readonly string[],
): ExtensionUIContext {
  // Pi gives all extensions the same `ui`, so only the stack tells who is asking.
  const ask: Questions["ask"] = (question, settings) => {
    const path = extensions.find((candidate) => new Error().stack?.includes(candidate));
    return questions.ask(
      { ...question, asker: path && basename(path.replace(/([/\\]index)?\.\w+$/, "")) },
      settings ?? undefined,
    );
  };
  const passOn =
    (method: string) =>
    (...args: unknown[]): void =>
      bus.emit("tau:ui", { method, args });
  const offerText = (given: string): void => {
    const text = asString(given);
    if (text.length > MAX_PROMPT_LENGTH)
      reporter.notice("warning", "An extension offered a text of over 4,000,000 characters, too long for a prompt.");
    else reporter.report({ type: "text-offered", text });
  };
  return {
    async select(title, options, settings) {
      const shown = options.map((option) => plain(option));
      // Two options of Tau's own, which Pi's terminal ignores.
      const [multiple, freeText] = ["multiple", "freeText"].map((name) => Reflect.get(settings ?? {}, name) === true);
      const chosen = asText(
        await ask({ kind: "select", title: plain(title), options: shown, multiple, freeText }, settings),
      );
      return chosen === undefined ? undefined : (options[shown.indexOf(chosen)] ?? chosen);
    },
    confirm: async (title, message, settings) =>
      (await ask({ kind: "confirm", title: plain(title), message: plain(message) }, settings)) === true,
    input: async (title, text, settings) =>
      asText(await ask({ kind: "input", title: plain(title), text: asString(text) }, settings)),
    editor: async (title, text) => asText(await ask({ kind: "editor", title: plain(title), text: asString(text) })),
    notify: (message, level) =>
      reporter.notice(level === "warning" || level === "error" ? level : "info", withoutMcpDetails(plain(message))),
    async custom() {
      reporter.notice("warning", "An extension tried to show a terminal interface, which Tau does not support.");
      return undefined as never;
    },
    get theme() {
      return currentTheme();
    },
    setTitle: (title) => reporter.report({ type: "title-set", title: titleOf(plain(title)) }),
    setEditorText: offerText,
    pasteToEditor: offerText,
    getEditorText: () => "",
    onTerminalInput: () => ignore,
    setStatus: passOn("setStatus"),
    setWorkingMessage: passOn("setWorkingMessage"),
    setWorkingVisible: ignore,
    setWorkingIndicator: ignore,
    setHiddenThinkingLabel: ignore,
    setWidget: passOn("setWidget"),
    setFooter: ignore,
    setHeader: ignore,
    addAutocompleteProvider: ignore,
    setEditorComponent: ignore,
    getEditorComponent: ignore,
    getAllThemes: () => [],
    getTheme: ignore,
    setTheme: () => ({ success: false, error: "Tau has its own themes." }),
    getToolsExpanded: () => false,
    setToolsExpanded: ignore,
  };
}
