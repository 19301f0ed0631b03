import { Monitor } from "lucide-react";
import type { ReactNode } from "react";
import type { NearbyHost } from "../../machines/mobile/hosts.ts";
import type { ShellEvent, ShellSnapshot } from "../../machines/mobile/shell.ts";
import type { Unsent } from "../../machines/mobile/unsent.ts";
import { Callout, CodeSpans } from "../primitives/feedback.tsx";

export interface ScreenProps {
  snapshot: ShellSnapshot;
  send: (event: ShellEvent) => void;
  unsentFor: (hostId: string) => Unsent;
}

export function Problem({ title, text }: { title: string; text: string | undefined }): ReactNode {
  return (
    text && (
      <div role="alert">
        <Callout level="error" title={title}>
          <p>
            <CodeSpans text={text} />
          </p>
        </Callout>
      </div>
    )
  );
}

/** The address tells two computers of the same name apart. The children follow the row's button. */
export function HostRow(props: { host: NearbyHost; onClick: () => void; children?: ReactNode }): ReactNode {
  const { name, route } = props.host;
  return (
    <li className="host-row hstack">
      <button type="button" className="hstack grow" onClick={props.onClick}>
        <Monitor />
        <span className="vstack grow">
          <strong className="cut">{name}</strong>
          <span className="cut quiet">{route.places[0]?.url.replace("https://", "")}</span>
        </span>
      </button>
      {props.children}
    </li>
  );
}
