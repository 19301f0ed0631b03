import { Image as ImageIcon } from "lucide-react";
import { createContext, type ReactNode, use, useCallback, useState } from "react";
import { useLoaded } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { FileLink } from "../transcript/file-link.tsx";
import { useTranscript } from "../transcript/thread-context.ts";
import { useWorkbench } from "../workbench.ts";
import { fileAt, fileIn, looksLikeFile, mayNameFile } from "./file-names.ts";

const SAFE_SCHEMES = new Set(["http:", "https:", "mailto:"]);

/** The time of the reply that is drawn, or `false` where inline code opens no file. */
export const LinksPaths = createContext<number | false>(false);

/** A name without a folder is a link once the host has found such a file. */
function BareName({ text, since }: { text: string; since: number }): ReactNode {
  const workbench = useWorkbench();
  const { cwd } = useTranscript();
  const { value: file, loading } = useLoaded(
    useCallback(
      async () => (await import("./named-files.ts")).findNamed(workbench, cwd, text, since),
      [workbench, cwd, text, since],
    ),
  );
  const code = <code>{text}</code>;
  return file && !loading ? <FileLink {...file}>{code}</FileLink> : code;
}

export function CodeSpan({ text }: { text: string }): ReactNode {
  const since = use(LinksPaths);
  if (since !== false && mayNameFile(text)) return <BareName text={text} since={since} />;
  const file = since !== false && looksLikeFile(text) && fileIn(text.replace(/#(?!L?\d)[^/.]*$/, ""));
  const code = <code>{text}</code>;
  return file ? <FileLink {...file}>{code}</FileLink> : code;
}

/** A link with any other scheme stays text. */
export function Link({ address, children }: { address: string; children: ReactNode }): ReactNode {
  const url = URL.parse(address);
  if (url && SAFE_SCHEMES.has(url.protocol))
    return (
      <a href={url.href} target="_blank" rel="noopener noreferrer" data-tooltip={url.href}>
        {children}
      </a>
    );
  const file = fileAt(address);
  return file ? <FileLink {...file}>{children}</FileLink> : children;
}

/** A reply could leak data through an image's address, so the reader decides whether it is fetched. */
export function RemoteImage({ address, description }: { address: string; description: string }): ReactNode {
  const [state, setState] = useState<{ address: string; failed?: boolean }>();
  const url = URL.parse(address);
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    return <Link address={address}>{description || "Image"}</Link>;
  const asked = state?.address === address;
  if (asked && !state.failed)
    return (
      <img
        src={url.href}
        alt={description}
        referrerPolicy="no-referrer"
        onError={() => setState({ address, failed: true })}
      />
    );
  return (
    <Button icon={ImageIcon} className="remote-image" data-tooltip={url.href} onClick={() => setState({ address })}>
      <span className="cut">
        {asked ? "Could not load" : "Load"} {description ? `“${description}”` : "image"} from {url.host}
      </span>
    </Button>
  );
}
