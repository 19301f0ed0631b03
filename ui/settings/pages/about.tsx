import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import * as z from "zod/mini";
import { ranked } from "../../../machines/client/search/text-match.ts";
import { shortPath } from "../../../machines/words.ts";
import { useLoaded, useStore, useWatched } from "../../hooks.ts";
import { CopyButton } from "../../primitives/copy-button.tsx";
import { Callout, Skeleton } from "../../primitives/feedback.tsx";
import { TextInput } from "../../primitives/fields.tsx";
import { Mark } from "../../shell/mark.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsSection } from "../layout.tsx";

const licences = z.array(
  z.object({ name: z.string(), version: z.string(), identifier: z.optional(z.string()), text: z.optional(z.string()) }),
);

async function loadLicences(): Promise<z.infer<typeof licences>> {
  return licences.parse(await (await fetch("/third-party-licenses.json")).json());
}

function Licence({ name, version, identifier = "See its text", text }: z.infer<typeof licences>[number]): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details className="licence" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <ChevronRight />
        <span className="cut">{name}</span>
        <span className="quiet">{version}</span>
        <span className="quiet cut licence-kind">{identifier}</span>
      </summary>
      {open && <pre>{text ?? "This package does not include a licence file."}</pre>}
    </details>
  );
}

export default function AboutPage(): ReactNode {
  const { host, config, platform } = useWorkbench();
  const info = useWatched(host);
  const files = useStore(config.host)?.files ?? [];
  const { value: packages, error } = useLoaded(loadLicences);
  const [query, setQuery] = useState("");
  const inWindow = platform.desktop?.state.current;
  const origin = (inWindow?.status === "ready" && inWindow.state.host.origin) || location.origin;
  const schema = `${origin}/config.schema.json`;
  const found = ranked(
    packages?.map((entry) => ({ entry, label: entry.name, keywords: entry.identifier })) ?? [],
    query,
  );
  return (
    <>
      <div className="about hstack">
        <Mark />
        <div>
          <h3>Tau {info?.version}</h3>
          <p className="quiet">A workbench for people who run coding agents all day. MIT licence.</p>
        </div>
      </div>
      <SettingsSection title="Files">
        {files.map(({ path, owner }) => (
          <SettingRow
            key={path}
            id={owner}
            label={owner === "pi" ? "Pi's settings" : "Tau's settings"}
            about={shortPath(path, info?.home)}
          >
            <CopyButton text={path} label="Copy the path" />
          </SettingRow>
        ))}
        {!platform.app && (
          <SettingRow
            id="schema"
            label="JSON Schema"
            about={`Set "$schema" in config.json to this URL, and your editor will check the file: ${schema}`}
          >
            <CopyButton text={schema} label="Copy the address" />
          </SettingRow>
        )}
      </SettingsSection>
      <SettingsSection title="Licences" about={packages && `Tau includes these ${packages.length} packages.`}>
        <TextInput search label="Filter the packages" value={query} onChange={setQuery} />
        {error !== undefined && (
          <Callout level="error" title="The list could not be loaded">
            <p>It is not available in a development build. {error}</p>
          </Callout>
        )}
        {!packages && error === undefined && <Skeleton label="Loading the licences" />}
        {found.map(({ entry }) => (
          <Licence key={`${entry.name}@${entry.version}`} {...entry} />
        ))}
      </SettingsSection>
    </>
  );
}
