import type { ReactNode } from "react";
import { describeState, isLive, type ProcessInfo } from "./protocol.ts";

export const portOf = ({ url }: ProcessInfo): string | undefined => (url ? `:${new URL(url).port}` : undefined);

/** The one to show where there is room for no more: a failure comes first, and then a server with an address. */
export function foremost(infos: readonly ProcessInfo[]): ProcessInfo | undefined {
  return infos.find(({ state }) => state === "failed") ?? infos.find(({ url }) => url) ?? infos.find(isLive);
}

export function StateDot({ state }: { state: ProcessInfo["state"] }): ReactNode {
  return <span className="server-dot" data-state={state} aria-hidden />;
}

export function RowMark({ info }: { info: ProcessInfo }): ReactNode {
  const words = `${info.name}: ${describeState(info)}`;
  return (
    <span className="server-mark" data-tooltip={words}>
      <StateDot state={info.state} />
      <span aria-hidden>{portOf(info)?.slice(1)}</span>
      <span className="for-readers">{words}</span>
    </span>
  );
}
