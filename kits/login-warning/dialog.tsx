import type { ReactNode } from "react";
import { Dialog } from "tau/kit/widgets";

export default function Warning({ vendor, accept }: { vendor: string; accept: () => void }): ReactNode {
  return (
    <Dialog title={`Use your ${vendor} subscription here?`} verb="Use it anyway" confirm={accept}>
      {vendor} allows this sign-in only in its own apps, and may limit or suspend an account that uses it elsewhere. An
      API key, added under Settings → Providers, has no such restriction. If you continue, Tau will not ask again.
    </Dialog>
  );
}
