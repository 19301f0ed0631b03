import { stripVTControlCharacters as plain } from "node:util";
import type { ExtensionUIContext, Theme } from "@earendil-works/pi-coding-agent";
import type { Answer } from "../../../machines/protocol/question.ts";
import type { Questions } from "./questions.ts";
import type { Reporter } from "./reporter.ts";
import { pi } from "./sdk.ts";

const ignore = (): undefined => undefined;
const asText = (answer: Answer): string | undefined => (typeof answer === "string" ? answer : undefined);

/** Pi keeps its theme on a global symbol and exports no getter. Extensions colour their text with it. */
function currentTheme(): Theme {
  const key = Symbol.for("@earendil-works/pi-coding-agent:theme");
  if (!Reflect.has(globalThis, key)) pi.initTheme("dark");
  return Reflect.get(globalThis, key) as Theme;
}

/** What Pi's extensions get as `ctx.ui`. Dialogs become questions; what draws in a terminal does nothing. */
export function extensionUi(questions: Questions, reporter: Reporter): ExtensionUIContext {
  const offerText = (text: string): void => reporter.report({ type: "text-offered", text });
  return {
    async select(title, options, settings) {
      const shown = options.map((option) => plain(option));
      const chosen = asText(await questions.ask({ kind: "select", title: plain(title), options: shown }, settings));
      return chosen === undefined ? undefined : options[shown.indexOf(chosen)];
    },
    confirm: async (title, message, settings) =>
      (await questions.ask({ kind: "confirm", title: plain(title), message: plain(message ?? "") }, settings)) === true,
    input: async (title, text, settings) =>
      asText(await questions.ask({ kind: "input", title: plain(title), text }, settings)),
    editor: async (title, text) => asText(await questions.ask({ kind: "editor", title: plain(title), text })),
    notify: (message, level = "info") => reporter.notice(level, plain(message)),
    async custom() {
      reporter.notice(
        "warning",
        "An extension asked for Pi's terminal interface, which Tau does not have. It got no answer.",
      );
      return undefined as never;
    },
    get theme() {
      return currentTheme();
    },
    setTitle: (title) => reporter.report({ type: "title-set", title: plain(title) }),
    setEditorText: offerText,
    pasteToEditor: offerText,
    getEditorText: () => "",
    onTerminalInput: () => ignore,
    setStatus: ignore,
    setWorkingMessage: ignore,
    setWorkingVisible: ignore,
    setWorkingIndicator: ignore,
    setHiddenThinkingLabel: ignore,
    setWidget: ignore,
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
