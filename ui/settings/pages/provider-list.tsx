import { type ReactNode, useState } from "react";
import { ranked } from "../../../machines/client/search/text-match.ts";
import type { Provider } from "../../../machines/protocol/models.ts";
import { signInTo } from "../../../machines/protocol/sign-in.ts";
import { counted } from "../../../machines/words.ts";
import { BrandMark } from "../../models/marks.tsx";
import type { RuntimeEntry } from "../../models/use-offerings.ts";
import { Button } from "../../primitives/button.tsx";
import { Dialog } from "../../primitives/dialog.tsx";
import { TextInput } from "../../primitives/fields.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow } from "../layout.tsx";
import { SignInDialog } from "./sign-in-dialog.tsx";

/** Pi's ids of the providers that are listed first. The others follow by name. */
const POPULAR = ["anthropic", "openai", "google", "github-copilot", "openrouter", "openai-codex", "xai", "deepseek"];

const rankOf = ({ id }: Provider): number => (POPULAR.includes(id) ? POPULAR.indexOf(id) : POPULAR.length);

export const providersOf = ({ catalog }: RuntimeEntry): Provider[] =>
  (catalog?.providers ?? []).toSorted((a, b) => rankOf(a) - rankOf(b) || a.name.localeCompare(b.name));

export function ProviderRow({ runtime, provider }: { runtime: RuntimeEntry; provider: Provider }): ReactNode {
  const { overlay, peer } = useWorkbench();
  const { id, name, access, stored, methods } = provider;
  const count = runtime.catalog?.models.filter((model) => model.provider === id).length ?? 0;
  const remove = (): void =>
    overlay.set(
      <Dialog
        title={`Remove ${name}?`}
        verb="Remove"
        confirm={() => peer.ask(signInTo(runtime.id), "sign-out", { provider: id })}
      >
        {runtime.label} will delete its key or sign-in for this provider. This also applies outside Tau.
      </Dialog>,
    );
  return (
    <SettingRow
      id={id}
      label={name}
      icon={<BrandMark brand={id} />}
      about={access && `${access} · ${counted(count, "model")}`}
    >
      {methods.map(({ method, label }) => (
        <Button
          key={method}
          data-tooltip={method === "oauth" ? label : undefined}
          onClick={() => overlay.set(<SignInDialog runtime={runtime.id} provider={provider} method={method} />)}
        >
          {method === "oauth" ? "Sign in…" : "API key…"}
        </Button>
      ))}
      {stored && <Button onClick={remove}>Remove…</Button>}
    </SettingRow>
  );
}

/** The providers that are not set up yet, with a search field. Until it is used, only the `limit` most popular show. */
export function AddProvider({ runtime, limit = POPULAR.length }: { runtime: RuntimeEntry; limit?: number }): ReactNode {
  const [query, setQuery] = useState("");
  const [showsAll, setShowsAll] = useState(false);
  const found = ranked(
    providersOf(runtime)
      .filter(({ access, methods }) => !access && methods.length > 0)
      .map((provider) => ({ provider, label: provider.name, keywords: provider.id })),
    query,
  );
  const shown = showsAll || query.trim() !== "" ? found : found.slice(0, limit);
  return (
    <>
      <SettingRow id="add" label="Cloud providers" about="Use a subscription or an API key." needs="read">
        <TextInput search label="Search providers" value={query} onChange={setQuery} />
      </SettingRow>
      {shown.map(({ provider }) => (
        <ProviderRow key={provider.id} runtime={runtime} provider={provider} />
      ))}
      {found.length === 0 && (
        <output className="picker-empty">No providers found. You can add yours as a model server.</output>
      )}
      {query.trim() === "" && found.length > limit && (
        <Button onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer providers" : `Show all ${found.length} providers`}
        </Button>
      )}
    </>
  );
}
