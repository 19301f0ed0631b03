import type { ModelRuntime } from "@earendil-works/pi-coding-agent";
import type { SignInRequest, SignInStep } from "../../../machines/protocol/sign-in.ts";
import { Modes } from "./modes.ts";
import { pi } from "./sdk.ts";
import { createServices } from "./services.ts";

type Interaction = Parameters<ModelRuntime["login"]>[2];

/** Pi expands `$NAME` in a stored key, and runs one that starts with `!`. Only a whole variable is meant that way here. */
function asStoredKey(key: string): string {
  return /^\$(\{\w+\}|[A-Z_][A-Z\d_]*)$/.test(key) ? key : key.replaceAll(/\$|^!/g, (sign) => `$${sign}`);
}

/** Runs Pi's own sign-in flows, which write to Pi's own store. */
export class PiAccounts {
  readonly #report: (step: SignInStep) => void;
  readonly #open = new Map<string, (text: string) => void>();

  constructor(report: (step: SignInStep) => void) {
    this.#report = report;
  }

  async signIn({ provider, method }: SignInRequest): Promise<void> {
    const { modelRuntime, settingsManager } = await createServices(pi.getAgentDir(), false, new Modes());
    const answerTo: Interaction["prompt"] = async (prompt) => {
      const text = await this.#ask(prompt);
      return method === "api_key" && prompt.type === "secret" ? asStoredKey(text) : text;
    };
    await modelRuntime.login(
      provider,
      method,
      { prompt: answerTo, notify: (event) => this.#tell(event) },
      { getDeviceId: () => settingsManager.getOrCreateDeviceId() },
    );
    await Promise.all([modelRuntime.settleCredentialWrites(), settingsManager.flush()]);
  }

  async signOut(provider: string): Promise<void> {
    const { modelRuntime } = await createServices(pi.getAgentDir(), false, new Modes());
    await modelRuntime.logout(provider);
    await modelRuntime.settleCredentialWrites();
  }

  answer(prompt: string, text: string): void {
    this.#open.get(prompt)?.(text);
    this.#open.delete(prompt);
  }

  #ask(prompt: Parameters<Interaction["prompt"]>[0]): Promise<string> {
    const id = crypto.randomUUID();
    const details = prompt.type === "select" ? { options: [...prompt.options] } : { placeholder: prompt.placeholder };
    this.#report({
      type: "prompted",
      prompt: { id, message: prompt.message, secret: prompt.type === "secret", ...details },
    });
    return new Promise((resolve, reject) => {
      this.#open.set(id, resolve);
      // The browser came back by itself, so no code needs pasting.
      prompt.signal?.addEventListener("abort", () => {
        if (this.#open.delete(id)) this.#report({ type: "withdrawn" });
        reject(new Error("The prompt was cancelled."));
      });
    });
  }

  #tell(event: Parameters<Interaction["notify"]>[0]): void {
    const note = (text: string, url?: string, code?: string): void =>
      this.#report({ type: "noted", note: { text, url, code } });
    if (event.type === "auth_url") note(event.instructions ?? "Sign in on the provider's page.", event.url);
    else if (event.type === "device_code")
      note("Enter this code on the provider's page.", event.verificationUri, event.userCode);
    else note(event.message);
    if (event.type === "info") for (const { label = "", url } of event.links ?? []) note(label, url);
  }
}
