import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import type { Access } from "../../machines/protocol/actor.ts";
import { useLock } from "../access.ts";
import { Empty } from "./feedback.tsx";

/** On a device with less access, the reason is shown instead of the children, which then ask the host nothing. */
export function Needs({ access, children }: { access: Access; children: ReactNode }): ReactNode {
  const lock = useLock(access);
  return lock ? (
    <Empty icon={Lock} title="Not available on this device">
      {lock}
    </Empty>
  ) : (
    children
  );
}
